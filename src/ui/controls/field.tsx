import { useState } from "preact/hooks";

interface Props {
  value: string | number;
  name?: string;
  placeholder?: string;
  disabled?: boolean;
  /** With `min` it takes a number. */
  min?: number;
  max?: number;
  step?: number;
  onChange(event: { currentTarget: HTMLInputElement }): void;
}

/** An input that takes effect when it is left. A redraw before then keeps what has been typed. */
export function Field({ value, onChange, ...props }: Props) {
  const [typed, setTyped] = useState<string>();
  return (
    <input
      {...props}
      {...(props.min === undefined ? { type: "text" } : { type: "number" })}
      value={typed ?? value}
      onInput={({ currentTarget }) => setTyped(currentTarget.value)}
      onBlur={() => setTyped(undefined)}
      onChange={(event) => {
        onChange(event);
        setTyped(undefined);
      }}
    />
  );
}
