import { buildCatalog } from '@tare/catalog';
import { aliasOf, anonymizeReports } from '@tare/importers';
import { InputError, type Report } from '@tare/schema';
import { addToImport, beginImport, findSenders, importSender, machineOf, readCatalog, type Store } from '@tare/store';
import { type FileContent, readImport } from './import-reading.ts';

export interface FileToImport {
  name: string;
  /** Called when the file's turn comes. An InputError from it is that file's alone. */
  read(): FileContent;
}

export interface ImportOptions {
  /** Counts what would be added, and stores nothing. */
  dryRun?: boolean;
  anonymize?: boolean;
}

export interface ImportedFile {
  name: string;
  format: string | null;
  /** Why nothing of this file was stored. */
  error: string | null;
  /** Names it in `tare imports`. Null where nothing was stored. */
  importId: number | null;
  added: number;
  duplicates: number;
  /** What looks wrong in a file that was read, in sentences. */
  warnings: string[];
  /** Of a file that came in chunks, only the first. */
  reports: Report[];
}

/** Each file is stored whole or not at all, and a bad one does not stop the others. A dry run needs no store. */
export function importFiles(store: Store | null, files: FileToImport[], options: ImportOptions = {}): ImportedFile[] {
  const catalog = store ? readCatalog(store) : buildCatalog();
  const target = options.dryRun ? null : store;
  const seen = new Set<string>();

  function storePieces(file: ImportedFile, pieces: Iterable<{ format: string; reports: Report[] }>): void {
    const keys = new Set<string>();
    const alsoHeld: number[] = [];
    const isNew = (report: Report): boolean => {
      const key = aliasOf(report.id, report.host.name);
      const stored = store && findStored(store, report);
      if (stored?.origin === 'import') alsoHeld.push(stored.seq);
      const isFirst = !seen.has(key) && !keys.has(key);
      keys.add(key);
      return isFirst && !stored;
    };
    const asAsked = (reports: Report[]): Report[] => (options.anonymize ? anonymizeReports(reports) : reports);
    for (const { format, reports } of pieces) {
      const fresh = reports.filter(isNew);
      if (target && fresh.length > 0) {
        file.importId ??= beginImport(target, { name: options.anonymize ? '(anonymized)' : file.name, format });
        addToImport(target, file.importId, asAsked(fresh));
      }
      file.format = format;
      file.added += fresh.length;
      file.duplicates += reports.length - fresh.length;
      if (file.reports.length === 0) file.reports = asAsked(reports);
    }
    if (target && file.importId !== null) addToImport(target, file.importId, [], alsoHeld);
    for (const key of keys) seen.add(key);
  }

  function importFile({ name, read }: FileToImport): ImportedFile {
    const file = blankResult(name);
    const content = read();
    const unread = readImport(content, catalog, file.warnings);
    // Ingest waits for the write lock, so a file that fits in memory is parsed before that is taken.
    const pieces = 'chunks' in content ? unread : [...unread];
    if (target) target.transaction(() => storePieces(file, pieces));
    else storePieces(file, pieces);
    return file;
  }

  return files.map((file) => {
    try {
      return importFile(file);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return { ...blankResult(file.name), error: error.message };
    }
  });
}

function blankResult(name: string): ImportedFile {
  return { name, format: null, error: null, importId: null, added: 0, duplicates: 0, warnings: [], reports: [] };
}

/** The same report, also where an agent sent it or it was imported anonymized. */
function findStored(store: Store, report: Report): ReturnType<typeof findSenders>[number] | undefined {
  const { id, host } = report;
  const senders = [importSender(report).agent, host.name];
  const plain = findSenders(store, id).find(({ agent, origin, machine }) => {
    return senders.includes(agent) || (origin === 'agent' && machine === machineOf(host));
  });
  return plain ?? findSenders(store, aliasOf(id, host.name)).find(({ origin }) => origin === 'import');
}
