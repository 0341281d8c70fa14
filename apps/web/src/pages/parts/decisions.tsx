import type { Labels } from '@tare/store';
import { ActionButton, AdminForm, Badge, Field, Panel, paths, pathWith, TextArea, type View } from '../../frame/mod.ts';

/** `path` is the page of the host or card. */
export function RetireButton({ path, isRetired }: { path: string; isRetired: boolean }): View {
  return (
    <ActionButton
      action={`${path}/retire`}
      fields={{ undo: isRetired ? 'yes' : undefined }}
      purpose={isRetired ? 'bring it back' : 'retire it'}
    >
      {isRetired ? 'Bring it back' : 'Retire'}
    </ActionButton>
  );
}

export function LabelBadges({ labels }: { labels: Labels }): View {
  return (
    <span class="badges">
      {Object.entries(labels).map((pair) => (
        <a href={pathWith('/fleet', { label: pair.join('=') })}>
          <Badge>{pair.join('=')}</Badge>
        </a>
      ))}
    </span>
  );
}

export function LabelPanel({ host, labels }: { host: string; labels: Labels }): View {
  const action = `${paths.host(host)}/labels`;
  const lines = Object.entries(labels)
    .map((pair) => pair.join('='))
    .join('\n');
  return (
    <Panel title="Labels" hint="Such as room, team or owner. Each view can be filtered by them.">
      <AdminForm action={action} purpose="label this host" seen={lines} class="stack">
        <Field label="One on each line, as room=B12">
          <TextArea name="labels" rows={3} value={lines} />
        </Field>
        <div class="actions">
          <button type="submit">Save labels</button>
        </div>
      </AdminForm>
    </Panel>
  );
}
