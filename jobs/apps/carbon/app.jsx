// An IT equipment register: find a device in the table, and hand it to an employee from the row's menu.
import "@carbon/styles/css/styles.css";
import {
  ComboBox, Content, DataTable, Dropdown, Header, HeaderName, InlineNotification, Modal, OverflowMenu,
  OverflowMenuItem, Pagination, RadioButton, RadioButtonGroup, Stack, Table, TableBody, TableCell, TableContainer,
  TableHead, TableHeader, TableRow, TableToolbar, TableToolbarContent, TableToolbarSearch, TextInput, Toggle,
} from "@carbon/react";
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";

const EMPLOYEES = [
  "Amara Okafor", "Dana Whitfield", "Ines Carvalho", "Jon Bergström", "Jon Berg", "Maeve O'Rourke", "Priya Raman",
  "Renée Fauré", "Tomasz Wójcik", "Yusuf Demir",
];
const SITES = ["Head office", "Head office annex", "Harbour depot", "Home office", "R&D lab"];
const HEADERS = [
  { key: "tag", header: "Asset tag" },
  { key: "model", header: "Model" },
  { key: "employee", header: "Employee" },
  { key: "site", header: "Site" },
  { key: "condition", header: "Condition" },
];

function AssignModal({ asset, onSaved, onClose }) {
  const [form, setForm] = useState(asset);
  const [error, setError] = useState("");
  const set = (change) => setForm((old) => ({ ...old, ...change }));

  async function submit() {
    const response = await fetch("/api/records", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(form),
    });
    const body = await response.json();
    if (response.ok) onSaved(body);
    else setError(body.message);
  }

  return (
    <Modal open modalLabel={asset.model} modalHeading={`Assign ${asset.tag}`} primaryButtonText="Assign"
      secondaryButtonText="Cancel" onRequestSubmit={submit} onRequestClose={onClose}>
      <Stack gap={5}>
        {error && <InlineNotification kind="error" title="Not assigned" subtitle={error} hideCloseButton lowContrast />}
        <ComboBox id="employee" titleText="Employee" placeholder="Filter..." items={EMPLOYEES}
          selectedItem={form.employee || null}
          shouldFilterItem={({ item, inputValue }) => item.toLowerCase().includes((inputValue ?? "").toLowerCase())}
          onChange={({ selectedItem }) => set({ employee: selectedItem ?? "" })} />
        <Dropdown id="site" titleText="Site" label="Choose a site" items={SITES} selectedItem={form.site}
          onChange={({ selectedItem }) => set({ site: selectedItem })} />
        <RadioButtonGroup name="condition" legendText="Condition" valueSelected={form.condition}
          onChange={(condition) => set({ condition })}>
          {["New", "Good", "Worn"].map((one) => <RadioButton key={one} id={one} value={one} labelText={one} />)}
        </RadioButtonGroup>
        <Toggle id="insured" labelText="Insured for travel" toggled={form.insured}
          onToggle={(insured) => set({ insured })} />
        <TextInput id="note" labelText="Handover note (optional)" value={form.note}
          onChange={(event) => set({ note: event.target.value })} />
      </Stack>
    </Modal>
  );
}

function App() {
  const [assets, setAssets] = useState([]);
  const [query, setQuery] = useState("");
  const [{ page, pageSize }, setPaging] = useState({ page: 1, pageSize: 10 });
  const [open, setOpen] = useState(null);
  const [notice, setNotice] = useState("");
  useEffect(() => {
    fetch("/api/records").then((response) => response.json()).then(setAssets);
  }, []);
  const found = assets.filter((one) => HEADERS.some(({ key }) => one[key].toLowerCase().includes(query.toLowerCase())));
  const shown = found.slice((page - 1) * pageSize, page * pageSize);

  return (
    <>
      <Header aria-label="Larkfield IT"><HeaderName href="/" prefix="Larkfield">IT</HeaderName></Header>
      <Content>
        {notice && <InlineNotification kind="success" title={notice} lowContrast onClose={() => setNotice("")} />}
        <DataTable rows={shown} headers={HEADERS}>
          {({ rows, headers, getTableProps }) => (
            <TableContainer title="Equipment" description="Laptops, phones and screens that the company owns">
              <TableToolbar>
                <TableToolbarContent>
                  <TableToolbarSearch persistent onChange={(event) => {
                    setQuery(event.target?.value ?? "");
                    setPaging({ page: 1, pageSize });
                  }} />
                </TableToolbarContent>
              </TableToolbar>
              <Table {...getTableProps()} size="md">
                <TableHead>
                  <TableRow>
                    {headers.map(({ key, header }) => <TableHeader key={key}>{header}</TableHeader>)}
                    <TableHeader aria-label="Actions" />
                  </TableRow>
                </TableHead>
                <TableBody>
                  {rows.map((row) => (
                    <TableRow key={row.id}>
                      {row.cells.map((cell) => <TableCell key={cell.id}>{cell.value}</TableCell>)}
                      <TableCell className="cds--table-column-menu">
                        <OverflowMenu size="sm" flipped>
                          <OverflowMenuItem itemText="Print label" onClick={() => window.print()} />
                          <OverflowMenuItem itemText="Assign"
                            onClick={() => setOpen(assets.find(({ id }) => id === row.id))} />
                        </OverflowMenu>
                      </TableCell>
                    </TableRow>
                  ))}
                </TableBody>
              </Table>
            </TableContainer>
          )}
        </DataTable>
        <Pagination page={page} pageSize={pageSize} pageSizes={[10, 25]} totalItems={found.length} onChange={setPaging} />
        {open && <AssignModal asset={open} onClose={() => setOpen(null)} onSaved={(all) => {
          setAssets(all);
          setNotice(`${open.tag} was assigned`);
          setOpen(null);
        }} />}
      </Content>
    </>
  );
}

createRoot(document.getElementById("root")).render(<App />);
