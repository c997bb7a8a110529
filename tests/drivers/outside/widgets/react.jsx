import "bootstrap/dist/css/bootstrap.min.css";
import "react-bootstrap-typeahead/css/Typeahead.css";
import { DndContext } from "@dnd-kit/core";
import { SortableContext, arrayMove, useSortable } from "@dnd-kit/sortable";
import { CSS } from "@dnd-kit/utilities";
import { useCallback, useState } from "react";
import { Accordion, Button, Modal, Spinner, Toast } from "react-bootstrap";
import { AsyncTypeahead } from "react-bootstrap-typeahead";
import { createRoot } from "react-dom/client";

function City() {
  const [options, setOptions] = useState([]);
  const [loading, setLoading] = useState(false);
  const search = useCallback(async (text) => {
    setLoading(true);
    setOptions(await (await fetch(`/cities?q=${encodeURIComponent(text)}`)).json());
    setLoading(false);
  }, []);
  return <AsyncTypeahead id="cities" placeholder="City" delay={300} isLoading={loading} options={options} onSearch={search} />;
}

function Order() {
  const [open, setOpen] = useState(false);
  const [saved, setSaved] = useState(false);
  const [toast, setToast] = useState(false);
  async function save() {
    await fetch("/save", { method: "POST" });
    setOpen(false);
    setToast(true);
  }
  return (
    <div className="my-3">
      <Button onClick={() => setOpen(true)}>Edit order</Button> {saved && <b>Order saved</b>}
      <Modal show={open} onHide={() => setOpen(false)} onExited={() => setSaved(toast)}>
        <Modal.Body>Save this order?</Modal.Body>
        <Modal.Footer><Button onClick={save}>Save</Button></Modal.Footer>
      </Modal>
      <Toast className="moving position-fixed bottom-0 end-0" show={toast} autohide delay={3000} onClose={() => setToast(false)}>
        <Toast.Body>Done</Toast.Body>
      </Toast>
    </div>
  );
}

function Row({ id }) {
  const { listeners, setNodeRef, transform, transition } = useSortable({ id });
  const style = { transform: CSS.Transform.toString(transform), transition };
  return <li ref={setNodeRef} className="task list-group-item" style={style} {...listeners}>{id}</li>;
}

function Tasks() {
  const [tasks, setTasks] = useState(["Pick", "Pack", "Ship", "Bill"]);
  const drop = ({ active, over }) => over && setTasks(arrayMove(tasks, tasks.indexOf(active.id), tasks.indexOf(over.id)));
  return (
    <DndContext onDragEnd={drop}>
      <SortableContext items={tasks}>
        <ul className="list-group my-3">{tasks.map((id) => <Row key={id} id={id} />)}</ul>
      </SortableContext>
    </DndContext>
  );
}

createRoot(document.querySelector("#app")).render(
  <>
    <City />
    <Order />
    <Tasks />
    <Accordion>
      <Accordion.Item eventKey="terms">
        <Accordion.Header>Terms</Accordion.Header>
        <Accordion.Body>Payable in thirty days.</Accordion.Body>
      </Accordion.Item>
    </Accordion>
    <div className="moving position-fixed top-0 end-0 p-3"><Spinner /></div>
  </>,
);
