export const MAX_FILE_BYTES = 200e6;
const MAX_RECORDS = 1_000_000;

/** Values by column. A column's name is in lower case, with `_` between its words. */
export type Fields = Record<string, unknown>;

export interface FileRecord {
  /** Such as "line 7". */
  place: string;
  fields: Fields;
}

export interface Records {
  records: FileRecord[];
  /** What was passed over, such as a title. */
  notes: string[];
  /** Of a CSV file. */
  delimiter?: string;
}

/** Whether a record has the columns that the reader's caller is looking for. */
export type Recognizes = (fields: Fields) => boolean;

/** Stands for the value of a column that a record has twice. */
const REPEATED = Symbol("repeated");

export function fieldsOf(entries: [string, unknown][]): Fields {
  const fields: Fields = Object.create(null);
  for (const [name, value] of entries) {
    const column = name
      .trim()
      .toLowerCase()
      .replace(/[\s-]+/g, "_");
    fields[column] = column in fields ? REPEATED : value;
  }
  return fields;
}

/** A column's value as text, with the spaces around it. */
export function rawTextOf(fields: Fields, column: string): string {
  const value = fields[column];
  if (value === REPEATED) throw new Error(`Two columns are named ${column}.`);
  if (value && typeof value === "object") throw new Error(`Its ${column} is not text or a number.`);
  if (value === undefined) throw new Error(`It has no ${column}.`);
  return String(value ?? "").replace(/\r\n?/g, "\n");
}

export function textOf(fields: Fields, column: string, mayBeEmpty = false): string {
  const text = rawTextOf(fields, column).trim();
  if (!text && !mayBeEmpty) throw new Error(`It has no ${column}.`);
  return text;
}

export function checkCount(count: number): void {
  if (count > MAX_RECORDS)
    throw new Error(`It has more than ${MAX_RECORDS.toLocaleString("en")} records. Split it.`);
}

/** An error whose message says where in a file it arose. */
class PlacedError extends Error {}

export const brokenAt = (place: string, message: string): Error =>
  new PlacedError(`${place}: ${message}`);

/** Reads each record, and names the place of the first that is broken. */
export const mapRecords = <Value>(
  records: FileRecord[],
  read: (record: FileRecord, index: number) => Value,
) =>
  records.map((record, index) => {
    try {
      return read(record, index);
    } catch (error) {
      throw brokenAt(record.place, (error as Error).message);
    }
  });

/** Adds the file's name to whatever goes wrong in reading it. */
export const naming = <Value>(
  { name }: { name: string },
  reading: Promise<Value>,
): Promise<Value> =>
  reading.catch((error: Error) => {
    throw new Error(`${name}${error instanceof PlacedError ? "," : ":"} ${error.message}`);
  });

/** Gives the line of each of a rising series of positions in the text. */
export function lineCounter(text: string): (position: number) => string {
  let [line, lineEnd] = [1, text.indexOf("\n")];
  return (position) => {
    for (; lineEnd >= 0 && lineEnd < position; line++) lineEnd = text.indexOf("\n", lineEnd + 1);
    return `line ${line}`;
  };
}

/** What stands above the records. */
export function titleNotes(above: string): string[] {
  const [title] = /^.*\w.*$/m.exec(above) ?? [];
  return title ? [`Passed over the title ${JSON.stringify(title.slice(0, 80))}.`] : [];
}
