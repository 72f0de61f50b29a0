/** What the user has dropped or picked: loose files, or those directly in one folder. */
export interface Dropped {
  folder?: string;
  /** By their paths within the folder. */
  files: Map<string, File>;
}

/** A model's folder has a few dozen files, and a run's has one level of folders. */
const MAX_FILES = 1000;
const MAX_DEPTH = 2;

function checkCount(count: number): void {
  if (count > MAX_FILES)
    throw new Error(
      `That is over ${MAX_FILES} files. Give the folder of one model, adapter or run.`,
    );
}

export function fromInput(list: File[]): Dropped {
  const paths = list.map(({ webkitRelativePath, name }) =>
    (webkitRelativePath || `/${name}`).split("/"),
  );
  const files = new Map(
    list.flatMap((file, index) =>
      paths[index].length <= MAX_DEPTH + 1
        ? [[paths[index].slice(1).join("/"), file] as const]
        : [],
    ),
  );
  checkCount(files.size);
  return { folder: paths[0]?.[0] || undefined, files };
}

async function collect(folder: FileSystemDirectoryEntry, path: string[], files: Dropped["files"]) {
  const reader = folder.createReader();
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((...settle) =>
      reader.readEntries(...settle),
    );
    if (!entries.length) return;
    for (const entry of entries) {
      const own = [...path, entry.name];
      if (entry.isFile) {
        const file = await new Promise<File>((...settle) =>
          (entry as FileSystemFileEntry).file(...settle),
        );
        checkCount(files.set(own.join("/"), file).size);
      } else if (own.length < MAX_DEPTH)
        await collect(entry as FileSystemDirectoryEntry, own, files);
    }
  }
}

/** Call it while the drop's event is being handled. */
export async function fromDrop({ items, files }: DataTransfer): Promise<Dropped> {
  const entries = [...items].map((item) => item.webkitGetAsEntry());
  const folder = entries.find((entry) => entry?.isDirectory);
  if (!folder) return fromInput([...files]);
  if (entries.length > 1) throw new Error("Drop one folder at a time.");
  const dropped = { folder: folder.name, files: new Map<string, File>() };
  await collect(folder as FileSystemDirectoryEntry, [], dropped.files);
  return dropped;
}
