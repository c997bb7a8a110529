// Customer accounts: a table that the server searches and pages, and a dialog that edits one. index.html has the markup.
import "@mdi/font/css/materialdesignicons.css";
import "vuetify/styles";
import { createApp } from "vue";
import { createVuetify } from "vuetify";
import * as components from "vuetify/components";
import * as directives from "vuetify/directives";

const headers = [
  { title: "Account", key: "number" },
  { title: "Customer", key: "name" },
  { title: "Manager", key: "manager" },
  { title: "Terms", key: "terms" },
  { title: "Credit limit", key: "limit", align: "end" },
  { title: "", key: "actions", align: "end" },
];

createApp({
  template: "#page",
  data: () => ({
    headers, search: "", query: "", page: { items: [], total: 0 }, loading: true,
    choices: {}, dialog: false, draft: {}, errors: {}, saved: false,
  }),
  async created() {
    this.choices = await (await fetch("/api/choices")).json();
  },
  methods: {
    load({ page, itemsPerPage, search }) {
      this.query = new URLSearchParams({ page, size: itemsPerPage, q: search ?? "" }).toString();
      this.refresh();
    },
    async refresh() {
      const query = this.query;
      this.loading = true;
      const page = await (await fetch(`/api/customers?${query}`)).json();
      // A later search may have overtaken this one.
      if (query === this.query) Object.assign(this, { page, loading: false });
    },
    edit(customer) {
      Object.assign(this, { draft: { ...customer }, errors: {}, dialog: true });
    },
    async save(customer) {
      const response = await fetch(`/api/customers/${customer.id}`, {
        method: "PUT",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify(customer),
      });
      if (response.ok) {
        Object.assign(this, { dialog: false, saved: true });
        this.refresh();
      } else {
        this.errors = (await response.json()).errors;
      }
    },
  },
})
  .use(createVuetify({ components, directives }))
  .mount("#app");
