import { countOf } from '@tare/analysis';
import { importIdOf, importsQuery, pageOfImports, parseQuery, undoImport } from '@tare/answers';
import { formatNumber } from '@tare/schema';
import { listImports, type StoredImport } from '@tare/store';
import { HTTPException } from 'hono/http-exception';
import {
  AdminForm,
  Age,
  formHandler,
  limitForm,
  newRoutes,
  Pager,
  Panel,
  queryOf,
  Table,
  type View,
} from '../frame/mod.ts';

export const importsRoutes = newRoutes();

export const importName = ({ name }: Pick<StoredImport, 'name'>): string => name ?? 'A file whose name was not kept';

export function ImportTable({ imports }: { imports: StoredImport[] }): View {
  return (
    <Table
      caption="Imports"
      rows={imports}
      empty="Nothing has been imported."
      columns={[
        {
          head: 'File',
          cell: (row) => (
            <span class="wordy">
              {importName(row)}
              <small>{[`import ${row.id}`, row.format].filter(Boolean).join(' · ')}</small>
            </span>
          ),
        },
        { head: 'Undo', cell: ({ id }) => <a href={`/imports/${id}`}>Undo…</a> },
        { head: 'Reports', numeric: true, cell: ({ reports }) => formatNumber(reports) },
        { head: 'Devices', numeric: true, cell: ({ devices }) => formatNumber(devices) },
        { head: 'Imported', numeric: true, cell: ({ importedAt }) => <Age at={importedAt} /> },
      ]}
    />
  );
}

importsRoutes.get('/imports', (c) => {
  // Links of earlier releases may hold `undone`.
  const { undone: _undone, ...asked } = queryOf(c);
  const page = pageOfImports(c.var.store, parseQuery(importsQuery.parameters, asked));
  return c.render(
    <Panel title="Imports">
      <ImportTable imports={page.items} />
      <Pager page={page} />
    </Panel>,
    {
      title: 'Imports',
      lead: 'Each file that added reports, the latest first.',
      section: '/import',
      actions: (
        <a class="button" href="/import">
          Import a file
        </a>
      ),
    },
  );
});

importsRoutes.get('/imports/:id', (c) => {
  const id = importIdOf(c.req.param('id'));
  const [row] = listImports(c.var.store, { id, limit: 1, offset: 0 });
  if (!row) throw new HTTPException(404, { message: `there is no import ${id}: it may have been undone` });
  return c.render(
    <Panel
      title={importName(row)}
      hint={
        <>
          Imported <Age at={row.importedAt} />
        </>
      }
    >
      <p>
        This removes its {countOf(row.reports, 'report')}, of {countOf(row.devices, 'device')}, but for those that
        another import holds too. To have them back, import the file again.
      </p>
      <AdminForm action={`/imports/${id}/undo`} purpose="undo it" class="actions">
        <button type="submit" class="primary">
          Undo the import
        </button>
        <a href="/imports">Keep it</a>
      </AdminForm>
    </Panel>,
    { title: 'Undo an import', section: '/import' },
  );
});

importsRoutes.post(
  '/imports/:id/undo',
  limitForm,
  formHandler({ page: '/imports' }, (c) => {
    const id = c.req.param('id') ?? '';
    // Somebody else may have undone it while the page was open.
    const isStored = listImports(c.var.store, { id: importIdOf(id), limit: 1, offset: 0 }).length > 0;
    if (isStored) undoImport(c.var.store, id);
    return { page: '/imports', lines: ['The import is undone. Every view is as if that file had never come.'] };
  }),
);
