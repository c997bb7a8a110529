// A list of training courses, with a dialog that adds one.
import Aura from "@primeuix/themes/aura";
import {
  AutoComplete, Button, Column, DataTable, DatePicker, Dialog, InputText, Message, MultiSelect,
  RadioButton, Select, Toast, ToastService, ToggleSwitch, useToast,
} from "primevue";
import Config from "primevue/config";
import Editor from "primevue/editor";
import { createApp, ref } from "vue";

const template = `
<Toast />
<header><h2>Training calendar: spring 2025</h2><Button label="New course" @click="start" /></header>
<DataTable :value="courses" paginator :rows="8">
  <Column field="title" header="Course" /><Column field="trainer" header="Trainer" />
  <Column field="room" header="Room" /><Column field="day" header="Date" /><Column field="level" header="Level" />
</DataTable>
<Dialog v-model:visible="open" modal header="New course" style="width: 52rem">
  <div class="fields">
    <div class="field"><label for="title">Title</label><InputText id="title" v-model="form.title" /></div>
    <div class="field"><label for="trainer">Trainer</label>
      <AutoComplete inputId="trainer" v-model="form.trainer" :suggestions="trainers" @complete="search"
        forceSelection fluid /></div>
    <div class="field"><label for="day">Date</label>
      <DatePicker inputId="day" v-model="form.day" dateFormat="yy-mm-dd" :manualInput="false" showIcon /></div>
    <div class="field"><label id="room-label">Room</label>
      <Select ariaLabelledby="room-label" v-model="form.room" :options="choices.rooms" placeholder="Select a room" />
    </div>
    <div class="field"><label for="teams">Teams</label>
      <MultiSelect inputId="teams" v-model="form.teams" :options="choices.teams" display="chip"
        placeholder="Select teams" /></div>
    <div class="field"><span>Level</span><div class="inline">
      <template v-for="level in choices.levels">
        <RadioButton v-model="form.level" name="level" :inputId="level" :value="level" />
        <label :for="level">{{ level }}</label>
      </template></div></div>
    <div class="field wide"><span>Outline</span><Editor v-model="form.outline" editorStyle="height: 90px" /></div>
    <div class="inline">
      <ToggleSwitch inputId="mandatory" v-model="form.mandatory" /><label for="mandatory">Mandatory</label></div>
    <Message v-if="error" severity="error" class="wide">{{ error }}</Message>
  </div>
  <template #footer>
    <Button label="Cancel" severity="secondary" @click="open = false" />
    <Button label="Save" :loading="saving" @click="save" />
  </template>
</Dialog>`;

const get = async (path) => (await fetch(path)).json();

function setup() {
  const toast = useToast();
  const courses = ref([]), choices = ref({}), trainers = ref([]);
  const form = ref({}), open = ref(false), saving = ref(false), error = ref("");
  const load = async () => (courses.value = await get("/api/courses"));
  get("/api/choices").then((found) => (choices.value = found));
  load();

  function start() {
    const day = new Date(2025, 2, 3); // The first day of the term.
    form.value = { title: "", trainer: "", day, room: null, teams: [], level: null, outline: "", mandatory: false };
    error.value = "";
    open.value = true;
  }

  async function search({ query }) {
    trainers.value = await get(`/api/trainers?${new URLSearchParams({ q: query })}`);
  }

  async function save() {
    saving.value = true;
    const body = JSON.stringify({ ...form.value, day: form.value.day?.toLocaleDateString("sv") });
    const reply = await fetch("/api/courses", { method: "POST", headers: { "Content-Type": "application/json" }, body });
    saving.value = false;
    if (!reply.ok) {
      error.value = (await reply.json()).error;
      return;
    }
    open.value = false;
    toast.add({ severity: "success", summary: "Course scheduled", detail: form.value.title, life: 4000 });
    load();
  }

  return { courses, choices, trainers, form, open, saving, error, start, search, save };
}

const components = {
  AutoComplete, Button, Column, DataTable, DatePicker, Dialog, Editor, InputText, Message, MultiSelect,
  RadioButton, Select, Toast, ToggleSwitch,
};
createApp({ template, setup, components })
  .use(Config, { theme: { preset: Aura, options: { darkModeSelector: false } } })
  .use(ToastService)
  .mount("#app");
