import { useEffect, useState } from "preact/hooks";

/**
 * What `read` last gave. It is read again when one of `causes` changes, and an earlier read that
 * ends later is dropped.
 */
export function useLatest<Value>(read: () => Promise<Value>, causes: unknown[]): Value | undefined {
  const [value, setValue] = useState<Value>();
  useEffect(() => {
    let current = true;
    void read().then((result) => current && setValue(result));
    return () => {
      current = false;
    };
  }, causes);
  return value;
}
