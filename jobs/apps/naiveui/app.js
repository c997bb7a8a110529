// A register of supplier contracts: a table, and a drawer with the form for a new one.
import naive, { useMessage } from "naive-ui";
import { createApp, ref } from "vue";

const options = (labels) => labels.map((label) => ({ label, value: label }));
const required = (message, type = "string") => ({ required: true, type, message, trigger: ["blur", "change"] });

const Register = {
  template: `
    <n-card title="Contract register" :bordered="false">
      <template #header-extra><n-button type="primary" @click="begin">New contract</n-button></template>
      <n-data-table :columns="columns" :data="contracts" :pagination="{ pageSize: 8 }" />
    </n-card>
    <n-drawer v-model:show="open" :width="560">
      <n-drawer-content title="New contract" closable>
        <n-form ref="form" :model="model" :rules="rules" label-placement="left" label-width="130">
          <n-form-item label="Title" path="title"><n-input v-model:value="model.title" /></n-form-item>
          <n-form-item label="Supplier" path="supplier">
            <n-select v-model:value="model.supplier" filterable remote :options="suppliers" :loading="searching"
              placeholder="Search suppliers" @search="search" />
          </n-form-item>
          <n-form-item label="Cost centre" path="centre">
            <n-cascader v-model:value="model.centre" :options="centres" check-strategy="child" />
          </n-form-item>
          <n-form-item label="Starts on" path="start">
            <n-date-picker v-model:formatted-value="model.start" type="date" value-format="yyyy-MM-dd" />
          </n-form-item>
          <n-form-item label="Yearly value" path="value">
            <n-input-number v-model:value="model.value" :precision="2"><template #prefix>€</template></n-input-number>
          </n-form-item>
          <n-form-item label="Billing" path="billing">
            <n-radio-group v-model:value="model.billing" name="billing">
              <n-radio-button v-for="one in ['Monthly', 'Quarterly', 'Yearly']" :key="one" :value="one" :label="one" />
            </n-radio-group>
          </n-form-item>
          <n-form-item label="Remind to renew"><n-switch v-model:value="model.remind" /></n-form-item>
          <n-form-item label="Tags"><n-dynamic-tags v-model:value="model.tags" /></n-form-item>
          <n-form-item label="Notes"><n-input v-model:value="model.notes" type="textarea" /></n-form-item>
        </n-form>
        <template #footer>
          <n-space>
            <n-button @click="open = false">Cancel</n-button>
            <n-button type="primary" :loading="saving" @click="save">Save</n-button>
          </n-space>
        </template>
      </n-drawer-content>
    </n-drawer>`,
  setup() {
    const message = useMessage();
    const [contracts, suppliers, centres] = [ref([]), ref([]), ref([])];
    const [open, searching, saving] = [ref(false), ref(false), ref(false)];
    const [form, model] = [ref(), ref({})];
    const get = async (path) => (await fetch(`/api/${path}`)).json();
    const load = async () => (contracts.value = await get("contracts"));
    let latest = "";

    async function search(text) {
      latest = text;
      searching.value = true;
      const found = await get(`suppliers?q=${encodeURIComponent(text)}`);
      if (text !== latest) return;
      suppliers.value = options(found);
      searching.value = false;
    }

    function begin() {
      const unset = { supplier: null, centre: null, start: null, value: null };
      model.value = { ...unset, title: "", billing: "Monthly", remind: false, tags: [], notes: "" };
      suppliers.value = [];
      open.value = true;
    }

    async function save() {
      if (!(await form.value.validate().catch(() => false))) return;
      saving.value = true;
      const headers = { "Content-Type": "application/json" };
      const reply = await fetch("/api/contracts", { method: "POST", headers, body: JSON.stringify(model.value) });
      const answer = await reply.json();
      saving.value = false;
      if (!reply.ok) return message.error(answer.error);
      message.success(`Contract ${answer.number} saved`);
      open.value = false;
      await load();
    }

    load();
    get("centres").then((tree) => {
      centres.value = Object.entries(tree).map(([label, leaves]) => ({ label, value: label, children: options(leaves) }));
    });
    const headings = { number: "No.", title: "Title", supplier: "Supplier", centre: "Cost centre", start: "Starts on" };
    const columns = Object.entries(headings).map(([key, title]) => ({ key, title, ellipsis: true }));
    const rules = {
      title: required("Enter a title"),
      supplier: required("Choose a supplier"),
      centre: required("Choose a cost centre"),
      start: required("Choose a date"),
      value: required("Enter the value", "number"),
    };
    return { contracts, suppliers, centres, open, searching, saving, form, model, columns, rules, search, begin, save };
  },
};

createApp({ components: { Register }, template: "<n-message-provider><register /></n-message-provider>" })
  .use(naive)
  .mount("#app");
