import { useRef } from "preact/hooks";

interface Props {
  label: string;
  folder?: boolean;
  onPick(files: File[]): void;
}

export function FileButton({ label, folder, onPick }: Props) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" onClick={() => input.current?.click()}>
        {label}
      </button>
      <input
        ref={input}
        type="file"
        hidden
        multiple
        {...(folder && { webkitdirectory: true })}
        onChange={({ currentTarget }) => {
          const files = [...(currentTarget.files ?? [])];
          // The same file may be picked again, after an edit.
          currentTarget.value = "";
          if (files.length) onPick(files);
        }}
      />
    </>
  );
}
