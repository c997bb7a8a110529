// A register of supplier contracts: a table, and a dialog with two steps that adds to it.
import "@mantine/core/styles.css";
import "@mantine/dates/styles.css";
import "@mantine/notifications/styles.css";
import "@mantine/tiptap/styles.css";
import {
  Button, Container, Group, Input, MantineProvider, Modal, NumberInput, Radio, Select, SimpleGrid, Stack, Stepper,
  Switch, Table, TagsInput, TextInput, Title,
} from "@mantine/core";
import { DateInput } from "@mantine/dates";
import { isNotEmpty, useForm } from "@mantine/form";
import { useDisclosure, useFetch } from "@mantine/hooks";
import { Notifications, notifications } from "@mantine/notifications";
import { RichTextEditor } from "@mantine/tiptap";
import { useEditor } from "@tiptap/react";
import StarterKit from "@tiptap/starter-kit";
import { useState } from "react";
import { createRoot } from "react-dom/client";

function Scope({ value, onChange }) {
  const editor = useEditor({
    extensions: [StarterKit],
    content: value,
    onUpdate: ({ editor }) => onChange(editor.getHTML()),
  });
  return (
    <Input.Wrapper label="Scope of work">
      <RichTextEditor editor={editor}>
        <RichTextEditor.Toolbar>
          <RichTextEditor.ControlsGroup>
            <RichTextEditor.Bold />
            <RichTextEditor.Italic />
            <RichTextEditor.BulletList />
          </RichTextEditor.ControlsGroup>
        </RichTextEditor.Toolbar>
        <RichTextEditor.Content />
      </RichTextEditor>
    </Input.Wrapper>
  );
}

function NewContract({ onSaved }) {
  const [step, setStep] = useState(0);
  const { data: suppliers } = useFetch("/api/suppliers");
  const required = isNotEmpty("Required");
  const form = useForm({
    initialValues: {
      reference: "", supplier: null, starts: null, fee: "", billing: "Monthly", renews: false, tags: [], scope: "",
    },
    validate: { reference: required, supplier: required, starts: required, fee: required },
  });

  async function save(values) {
    const response = await fetch("/api/contracts", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(values),
    });
    if (response.ok) {
      notifications.show({ color: "green", message: `Contract ${values.reference} saved` });
      onSaved();
    } else {
      form.setErrors((await response.json()).errors);
      setStep(0);
    }
  }

  return (
    <Stepper active={step} size="sm">
      <Stepper.Step label="Terms">
        <SimpleGrid cols={2}>
          <TextInput label="Reference" withAsterisk {...form.getInputProps("reference")} />
          <Select label="Supplier" withAsterisk searchable nothingFoundMessage="Nothing found" data={suppliers ?? []}
            {...form.getInputProps("supplier")} />
          <DateInput label="Start date" withAsterisk valueFormat="YYYY-MM-DD" placeholder="YYYY-MM-DD"
            defaultDate="2026-01-01" {...form.getInputProps("starts")} />
          <NumberInput label="Annual fee" withAsterisk prefix="€" thousandSeparator="," decimalScale={2}
            {...form.getInputProps("fee")} />
        </SimpleGrid>
        <Radio.Group label="Billing" mt="md" {...form.getInputProps("billing")}>
          <Group mt="xs">
            {["Monthly", "Quarterly", "Yearly"].map((name) => <Radio key={name} value={name} label={name} />)}
          </Group>
        </Radio.Group>
        <Switch label="Renews automatically" mt="lg" {...form.getInputProps("renews", { type: "checkbox" })} />
        <Group justify="flex-end" mt="md">
          <Button onClick={() => form.validate().hasErrors || setStep(1)}>Next</Button>
        </Group>
      </Stepper.Step>
      <Stepper.Step label="Details">
        <Stack>
          <TagsInput label="Tags" placeholder="Press Enter to add a tag" {...form.getInputProps("tags")} />
          <Scope {...form.getInputProps("scope")} />
          <Group justify="flex-end">
            <Button variant="default" onClick={() => setStep(0)}>Back</Button>
            <Button loading={form.submitting} onClick={form.onSubmit(save)}>Save contract</Button>
          </Group>
        </Stack>
      </Stepper.Step>
    </Stepper>
  );
}

function App() {
  const [opened, { open, close }] = useDisclosure(false);
  const { data: contracts, refetch } = useFetch("/api/contracts");
  const body = (contracts ?? []).map((one) => [one.reference, one.supplier, one.starts, one.fee, one.billing]);
  return (
    <Container py="xl">
      <Group justify="space-between" mb="md">
        <Title order={2}>Supplier contracts</Title>
        <Button onClick={open}>New contract</Button>
      </Group>
      <Table striped data={{ head: ["Reference", "Supplier", "Start date", "Annual fee", "Billing"], body }} />
      <Modal opened={opened} onClose={close} title="New contract" size="lg">
        <NewContract onSaved={() => { close(); refetch(); }} />
      </Modal>
    </Container>
  );
}

createRoot(document.getElementById("root")).render(
  <MantineProvider>
    <Notifications />
    <App />
  </MantineProvider>,
);
