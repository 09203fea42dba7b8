import { useState } from "preact/hooks";
import { useQuery } from "../hooks";
import { Heading, Waiting } from "../parts/controls";
import { DataTable, FIRST_PAGE } from "../parts/DataTable";
import { useStore } from "../store";

/** Jupyter closes the connection on a message of 10 MB. */
const LARGEST_UPLOAD = 7e6;
const WORKBOOK = /\.(xls[xmb]?|ods)$/i;
const ENDINGS =
  ".csv,.tsv,.txt,.gz,.parquet,.pq,.feather,.arrow,.xlsx,.xlsm,.xlsb,.xls,.ods," +
  ".dta,.sav,.zsav,.por,.sas7bdat,.xpt";

function inBase64(file: File): Promise<string> {
  const reader = new FileReader();
  reader.readAsDataURL(file);
  return new Promise((resolve) => {
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
  });
}

export function ValidationTab() {
  const store = useStore();
  const [paging, setPaging] = useState(FIRST_PAGE);
  const [by, setBy] = useState("");
  const [sheet, setSheet] = useState("");
  const [file, setFile] = useState<File | null>(null);
  const { data, error } = useQuery("validation", { paging });
  const evaluate = async (chosen: File | null, sheetName: string) => {
    if (!chosen || chosen.size > LARGEST_UPLOAD) return;
    const content = await inBase64(chosen);
    await store.run("evaluate", { file: chosen.name, content, by: by.trim(), sheet: sheetName });
  };
  const upload = async (input: HTMLInputElement) => {
    const chosen = input.files?.[0] ?? null;
    setFile(chosen);
    setSheet("");
    await evaluate(chosen, "");
    input.value = "";
  };
  if (!data)
    return (
      <div class="tw-tab">
        <Waiting error={error} />
      </div>
    );
  return (
    <div class="tw-tab tw-lift tw-validation">
      <Heading text="Leaves, with 95% intervals" />
      <DataTable
        label="Leaf intervals"
        table={data.leaves}
        paging={paging}
        onPaging={setPaging}
        sorts={false}
      />
      {data.edits.n_rows > 0 && (
        <>
          <Heading text="Splits made by hand, and their price on the test rows" />
          <DataTable label="Edits" table={data.edits} />
        </>
      )}
      <Heading text="New data" />
      <div class="tw-row">
        <input
          type="file"
          aria-label="File of new data"
          accept={ENDINGS}
          onChange={(event) => upload(event.currentTarget)}
        />
        {file && WORKBOOK.test(file.name) && (
          <input
            type="text"
            aria-label="Sheet"
            placeholder="Sheet (optional)"
            value={sheet}
            onInput={(event) => setSheet(event.currentTarget.value)}
            onChange={() => evaluate(file, sheet)}
          />
        )}
        <input
          type="text"
          aria-label="Column of periods"
          placeholder="By column (optional)"
          value={by}
          onInput={(event) => setBy(event.currentTarget.value)}
          onChange={() => evaluate(file, sheet)}
        />
      </div>
      {file && file.size > LARGEST_UPLOAD && (
        <p class="tw-problem">That file is over 7 MB. Call explorer.evaluate(data) instead.</p>
      )}
      {data.drift ? (
        <>
          <p>{data.summary}</p>
          {data.warnings.map((warning) => (
            <p key={warning} class="tw-caution" role="note">
              {warning}
            </p>
          ))}
          <DataTable label="New data" table={data.drift} />
        </>
      ) : (
        <p class="tw-faint">
          Steering by the test rows uses them up. Choose a file of fresh rows, or call
          explorer.evaluate(data).
        </p>
      )}
    </div>
  );
}
