import { plural } from "../format";
import { useStateFor } from "../hooks";
import { useStore } from "../store";

/** What stays true until something changes: a lost kernel, and notices about the data. */
export function Banners() {
  const store = useStore();
  const { notices, offers, safeguards, study } = store.view.value;
  const [read, setRead] = useStateFor(study, false);
  const [declined, setDeclined] = useStateFor(study, false);
  const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
  return (
    <>
      {store.client.link.value === "gone" && (
        <div class="tw-banner tw-alarm" role="alert">
          The kernel is gone, so this tree can no longer be changed. Run the cell again, and it will
          offer to restore your edits. They are in the Code tab too.
        </div>
      )}
      {offers.length > 0 && !declined && (
        <div class="tw-banner tw-offers" role="note">
          <span>You have edited a tree on this data before.</span>
          {offers.map(({ n_edits: n, time }, which) => (
            <button
              key={which}
              type="button"
              class="tw-small"
              title={when.format(time * 1000)}
              onClick={() => store.run("recover", { which })}
            >
              Restore {plural(n, "edit")}
            </button>
          ))}
          <Dismiss label="Dismiss the offer" act={() => setDeclined(true)} />
        </div>
      )}
      {safeguards.length > 0 && (
        <div class="tw-banner tw-safeguards" role="note" aria-label="Safeguards of the test">
          {safeguards.map(({ text, action }, which) => (
            <span key={text}>
              {text}.{" "}
              <button
                type="button"
                class="tw-link"
                aria-label={`${text}. ${action}`}
                onClick={() => store.run("safeguard", { which })}
              >
                {action}
              </button>
            </span>
          ))}
        </div>
      )}
      {notices.length > 0 && !read && (
        <div class="tw-banner" role="note">
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by the keyboard. */}
          <ul tabIndex={0}>
            {notices.map((notice) => (
              <li key={notice}>{notice}</li>
            ))}
          </ul>
          <Dismiss label="Dismiss notices" act={() => setRead(true)} />
        </div>
      )}
    </>
  );
}

/** What has just happened. It floats, so that nothing moves when it comes. */
export function Toast() {
  const store = useStore();
  const { serial, tone, text, share } = store.status.value;
  const link = store.client.link.value;
  if (tone === "working" && link !== "gone") {
    return (
      <div class="tw-toast" role="status">
        <span>{text}…</span>
        <progress aria-label={text} value={share ?? 0} />
        <button type="button" onClick={() => store.run("cancel", {})}>
          Cancel
        </button>
      </div>
    );
  }
  if (link === "busy") {
    return (
      <div class="tw-toast" role="status">
        Waiting for Python. The kernel may be busy with a cell.
      </div>
    );
  }
  if (tone === "quiet" || tone === "working") return null;
  const dismiss = () => {
    store.status.value = { serial, tone: "quiet", text: "", share: null };
  };
  return (
    <div
      class={tone === "error" ? "tw-toast tw-alarm" : "tw-toast"}
      role={tone === "error" ? "alert" : "status"}
    >
      <span>{text}</span>
      <Dismiss label="Dismiss message" act={dismiss} />
    </div>
  );
}

function Dismiss({ label, act }: { label: string; act: () => void }) {
  return (
    <button type="button" class="tw-dismiss" aria-label={label} onClick={act}>
      ✕
    </button>
  );
}
