// A reception desk's list of expected visitors, with a dialog to register one more.
import "normalize.css";
import "@blueprintjs/core/lib/css/blueprint.css";
import "@blueprintjs/datetime/lib/css/blueprint-datetime.css";
import "@blueprintjs/select/lib/css/blueprint-select.css";
import {
  Button, Callout, Dialog, DialogBody, DialogFooter, FormGroup, HTMLTable, InputGroup, MenuItem, Navbar, NumericInput,
  OverlaysProvider, OverlayToaster, Switch, TextArea,
} from "@blueprintjs/core";
import { DateInput } from "@blueprintjs/datetime";
import { MultiSelect, Select } from "@blueprintjs/select";
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";

const HOSTS = ["Aiko Mori", "Ciarán O'Dea", "Eva Lindqvist", "Eva Lind", "Luis Peña", "Marek Novák", "Noor Haddad"];
const AREAS = ["Archive", "Canteen", "Lab 12", "Lab 1", "Offices", "Server room", "Workshop"];
const EMPTY = { visitor: "", host: "", day: null, party: "1", areas: [], parking: false, purpose: "" };
// Visits are booked for the 2026 season, and the calendar opens on its first month.
const FIRST_DAY = new Date(2026, 2, 1);
const LAST_DAY = new Date(2026, 11, 31);
const toaster = OverlayToaster.create({ position: "top" });

const matches = (query, item) => item.toLowerCase().includes(query.toLowerCase());
const option = (chosen) => (item, { handleClick, handleFocus, modifiers }) => (
  <MenuItem key={item} text={item} roleStructure="listoption" active={modifiers.active} selected={chosen.includes(item)}
    onClick={handleClick} onFocus={handleFocus} shouldDismissPopover={false} />
);
const noResults = <MenuItem disabled text="No results." roleStructure="listoption" />;

function VisitForm({ onSaved, onClose }) {
  const [form, setForm] = useState(EMPTY);
  const [error, setError] = useState("");
  const set = (change) => setForm((old) => ({ ...old, ...change }));
  const toggleArea = (area) =>
    set({ areas: form.areas.includes(area) ? form.areas.filter((one) => one !== area) : [...form.areas, area] });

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
    <>
      <DialogBody>
        {error && <Callout intent="danger" compact style={{ marginBottom: 12 }}>{error}</Callout>}
        <div style={{ display: "grid", gridTemplateColumns: "1fr 1fr", columnGap: 20 }}>
          <FormGroup label="Visitor" labelFor="visitor" labelInfo="(required)">
            <InputGroup id="visitor" value={form.visitor} onValueChange={(visitor) => set({ visitor })} />
          </FormGroup>
          <FormGroup label="Host" labelInfo="(required)">
            <Select items={HOSTS} itemPredicate={matches} noResults={noResults} onItemSelect={(host) => set({ host })}
              itemRenderer={(item, { handleClick, handleFocus, modifiers }) => (
                <MenuItem key={item} text={item} roleStructure="listoption" active={modifiers.active}
                  selected={item === form.host} onClick={handleClick} onFocus={handleFocus} />
              )}>
              <Button fill alignText="start" endIcon="caret-down" text={form.host || "Select a host"} />
            </Select>
          </FormGroup>
          <FormGroup label="Day" labelFor="day" labelInfo="(required)">
            <DateInput fill inputProps={{ id: "day" }} dateFnsFormat="yyyy-MM-dd" placeholder="YYYY-MM-DD"
              minDate={FIRST_DAY} maxDate={LAST_DAY} initialMonth={FIRST_DAY} value={form.day}
              popoverProps={{ placement: "bottom-start" }} onChange={(day) => set({ day })} />
          </FormGroup>
          <FormGroup label="Party size" labelFor="party">
            <NumericInput id="party" fill min={1} value={form.party} onValueChange={(_, party) => set({ party })} />
          </FormGroup>
        </div>
        <FormGroup label="Badge opens">
          <MultiSelect fill resetOnSelect items={AREAS} selectedItems={form.areas} itemPredicate={matches}
            itemRenderer={option(form.areas)} tagRenderer={(area) => area} noResults={noResults}
            onItemSelect={toggleArea} onRemove={toggleArea} popoverProps={{ minimal: true }} />
        </FormGroup>
        <FormGroup label="Purpose" labelFor="purpose">
          <TextArea id="purpose" fill value={form.purpose} onChange={(event) => set({ purpose: event.target.value })} />
        </FormGroup>
        <Switch label="Reserve a parking space" checked={form.parking}
          onChange={(event) => set({ parking: event.target.checked })} />
      </DialogBody>
      <DialogFooter actions={<>
        <Button text="Cancel" onClick={onClose} />
        <Button text="Register" intent="primary" onClick={submit} />
      </>} />
    </>
  );
}

function App() {
  const [visits, setVisits] = useState([]);
  const [open, setOpen] = useState(false);
  useEffect(() => {
    fetch("/api/records").then((response) => response.json()).then(setVisits);
  }, []);

  async function saved(all) {
    setVisits(all);
    setOpen(false);
    (await toaster).show({ intent: "success", message: `Visit V-${100 + all.length} registered` });
  }

  return (
    <OverlaysProvider>
      <Navbar>
        <Navbar.Group>
          <Navbar.Heading>Visitor desk</Navbar.Heading>
          <Navbar.Divider />
          <Button icon="add" variant="minimal" text="New visit" onClick={() => setOpen(true)} />
        </Navbar.Group>
      </Navbar>
      <HTMLTable striped style={{ width: "100%" }}>
        <thead>
          <tr>{["No.", "Visitor", "Host", "Day", "Party", "Areas"].map((title) => <th key={title}>{title}</th>)}</tr>
        </thead>
        <tbody>
          {visits.map((visit, index) => (
            <tr key={index}>
              <td>V-{101 + index}</td><td>{visit.visitor}</td><td>{visit.host}</td><td>{visit.day}</td>
              <td>{visit.party}</td><td>{visit.areas.join(", ")}</td>
            </tr>
          ))}
        </tbody>
      </HTMLTable>
      <Dialog title="New visit" isOpen={open} onClose={() => setOpen(false)} canOutsideClickClose={false}
        style={{ width: 640 }}>
        <VisitForm onSaved={saved} onClose={() => setOpen(false)} />
      </Dialog>
    </OverlaysProvider>
  );
}

createRoot(document.getElementById("root")).render(<App />);
