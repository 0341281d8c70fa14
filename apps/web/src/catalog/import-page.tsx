import { type ImportedFile, importFiles, importSummary, modelLabel, pageOfImports } from '@tare/answers';
import type { Catalog } from '@tare/catalog';
import { basisOf, formatBytes, formatNumber, type Report } from '@tare/schema';
import { readCatalog } from '@tare/store';
import {
  AdminForm,
  Badge,
  BasisBadge,
  type Column,
  Command,
  Notice,
  newRoutes,
  Panel,
  paths,
  readForm,
  type SiteContext,
  Table,
  type View,
} from '../frame/mod.ts';
import { FileInput } from './file-input.tsx';
import { ImportTable } from './imports-page.tsx';
import { limitUpload, MAX_UPLOAD_BYTES } from './uploads.ts';

export const importRoutes = newRoutes();

const IMPORTS_SHOWN = 5;
const ROWS_SHOWN = 20;

const PASTED_NAME = 'Pasted text';

const RECIPES: [what: string, command: string][] = [
  ['Tare, with usable memory', 'tare probe --out card.json'],
  ['NVIDIA', 'nvidia-smi -q'],
  ['NVIDIA, shorter, but names may be cut', 'nvidia-smi'],
  ['AMD', 'rocminfo'],
  ['AMD, shorter', 'rocm-smi --showproductname --showmeminfo vram'],
  ['Intel', 'xpu-smi discovery -d 0'],
  ['Any card with OpenCL', 'clinfo'],
  ['Any card with Vulkan', 'vulkaninfo'],
];

/** What was sent, to show it again. */
interface Sent {
  files: ImportedFile[];
  dryRun: boolean;
  anonymize: boolean;
  /** Empty once it is stored. */
  text: string;
  isTextRefused: boolean;
  isEmpty: boolean;
}

function columnsOf(catalog: Catalog, isStored: boolean): Column<Report>[] {
  const nameOf = ({ device }: Report): string => device.name ?? 'unnamed';
  return [
    {
      head: 'Device',
      cell: (report) => (
        <span class="wordy">
          {isStored ? <a href={paths.report(report.id)}>{nameOf(report)}</a> : nameOf(report)}
          <small>{report.host.name}</small>
        </span>
      ),
    },
    { head: 'Model', cell: (report) => <span class="wordy">{modelLabel(catalog, report)}</span> },
    { head: 'Total', numeric: true, cell: ({ memory }) => formatBytes(memory.totalBytes) },
    { head: 'Reserved', numeric: true, cell: ({ memory }) => formatBytes(memory.reservedBytes) },
    { head: 'Usable', numeric: true, cell: ({ memory }) => formatBytes(memory.usableBytes) },
    { head: 'Basis', cell: (report) => <BasisBadge basis={basisOf(report)} /> },
  ];
}

function FileResult({ file, catalog, dryRun }: { file: ImportedFile; catalog: Catalog; dryRun: boolean }): View {
  const { name, format, error, warnings, reports } = file;
  if (error !== null) {
    return (
      <Notice tone="bad">
        <strong>{name}</strong> cannot be imported: {error}
      </Notice>
    );
  }
  const summary = <Badge tone={dryRun ? 'info' : 'good'}>{importSummary(file, dryRun)}</Badge>;
  return (
    <Panel title={name} hint={`Read as ${format}`} actions={summary}>
      {warnings.map((warning) => (
        <Notice tone="warn">{warning}</Notice>
      ))}
      <Table caption={`Reports in ${name}`} columns={columnsOf(catalog, !dryRun)} rows={reports.slice(0, ROWS_SHOWN)} />
      {reports.length > ROWS_SHOWN && <p class="muted">And {formatNumber(reports.length - ROWS_SHOWN)} more.</p>}
    </Panel>
  );
}

function showImport(c: SiteContext, sent: Partial<Sent>): Response | Promise<Response> {
  const { files = [], dryRun = true, anonymize, text, isTextRefused, isEmpty } = sent;
  const catalog = readCatalog(c.var.store);
  const imports = pageOfImports(c.var.store, { limit: IMPORTS_SHOWN });
  return c.render(
    <>
      <Panel
        title="Text or files"
        hint={`The format is found from the content. Up to ${formatBytes(MAX_UPLOAD_BYTES)} at once.`}
      >
        <AdminForm action="/import" purpose="import files" enctype="multipart/form-data" class="stack import-form">
          <label class="paste">
            <strong>Paste what nvidia-smi or another tool printed</strong>
            <textarea
              name="text"
              rows={8}
              wrap="off"
              spellcheck={false}
              aria-invalid={isTextRefused ? 'true' : undefined}
            >
              {text}
            </textarea>
          </label>
          <label class="drop-zone" for="import-files">
            <strong>Drop files here, or choose them</strong>
            <FileInput id="import-files" command="tare import FILE" multiple />
          </label>
          <label>
            <input type="checkbox" name="anonymize" checked={anonymize} /> Strip host names, user names, serials and
            UUIDs
          </label>
          <div class="actions">
            <button type="submit">Preview</button>
            <button type="submit" name="store" value="yes" class="primary">
              Import
            </button>
          </div>
        </AdminForm>
      </Panel>
      <div id="import-results" class="stack" aria-live="polite">
        {isEmpty && <Notice tone="bad">Paste some text, or choose a file.</Notice>}
        {dryRun && files.some(({ error }) => error === null) && (
          <Notice>This is a preview. Nothing is stored until you choose Import.</Notice>
        )}
        {files.map((file) => (
          <FileResult file={file} catalog={catalog} dryRun={dryRun} />
        ))}
      </div>
      {imports.total > 0 && (
        <Panel
          title="Latest imports"
          actions={
            <a class="button" href="/imports">
              All {formatNumber(imports.total)}
            </a>
          }
        >
          <ImportTable imports={imports.items} />
        </Panel>
      )}
      <Panel
        title="What to run on the other machine"
        hint="Also read: nvidia-smi's XML and CSV, deviceQuery, amd-smi's JSON, Tare's exports and vulkan.gpuinfo.org's reports."
      >
        <Table
          caption="Commands"
          rows={RECIPES}
          columns={[
            { head: 'For', cell: ([what]) => what },
            { head: 'Command', cell: ([, command]) => <Command>{command}</Command> },
          ]}
        />
      </Panel>
    </>,
    {
      title: 'Import',
      lead: "Cards outside the fleet. A vendor tool's dump gives reported figures only: usable memory takes Tare's own probe.",
      simulated: files.some(({ reports }) => reports.some(({ source }) => source === 'simulated')),
    },
  );
}

importRoutes.get('/import', (c) => showImport(c, {}));

importRoutes.post('/import', limitUpload, async (c) => {
  const { fields, files } = await readForm(c);
  const options = { dryRun: !fields.store, anonymize: Boolean(fields.anonymize) };
  const text = fields.text ?? '';
  const pasted = text.trim() === '' ? [] : [{ name: PASTED_NAME, bytes: new TextEncoder().encode(text) }];
  const uploads = [...pasted, ...files].map(({ name, bytes }) => ({
    name,
    read: () => ({ bytes, savedAt: new Date() }),
  }));
  const results = importFiles(c.var.store, uploads, options);
  const isTextRefused = pasted.length > 0 && results[0]?.error !== null;
  const keptText = options.dryRun || isTextRefused ? text : '';
  return showImport(c, { ...options, files: results, text: keptText, isTextRefused, isEmpty: uploads.length === 0 });
});
