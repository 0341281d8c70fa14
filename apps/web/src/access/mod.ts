export { guard } from './guard.ts';
export { loginRoutes } from './login.tsx';
