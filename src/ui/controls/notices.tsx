import { LEXICAL } from "../../model/location.ts";
import type { Session } from "../state/session.ts";

const Dismiss = ({ onClick }: { onClick(): void }) => (
  <button type="button" class="quiet" aria-label="Dismiss" onClick={onClick}>
    ✕
  </button>
);

/** They float, since their cause may be anywhere on the page. */
export function Notices({ session }: { session: Session }) {
  const { error, note } = session;
  return (
    <aside class="notices" aria-label="Messages">
      {error.value && (
        <div class="notice" role="alert">
          <p>{error.value}</p>
          {session.lacksEmbedder.value && !session.run.value && (
            <button
              type="button"
              onClick={() => {
                session.draft.choose("embedder", LEXICAL);
                void session.pursue("train");
              }}
            >
              Use the lexical filter
            </button>
          )}
          <Dismiss onClick={() => (error.value = undefined)} />
        </div>
      )}
      {note.value && (
        <div class="notice mild" role="status">
          <p>{note.value}</p>
          <Dismiss onClick={() => (note.value = undefined)} />
        </div>
      )}
    </aside>
  );
}
