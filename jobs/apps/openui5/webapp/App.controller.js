sap.ui.define([
  "sap/ui/core/mvc/Controller", "sap/ui/model/json/JSONModel", "sap/m/MessageBox", "sap/m/MessageToast",
], (Controller, JSONModel, MessageBox, MessageToast) => Controller.extend("suppliers.App", {
  async onInit() {
    this.model = new JSONModel({ suppliers: [], lists: {}, draft: { categories: [] } });
    this.getView().setModel(this.model);
    this.model.setProperty("/lists", await (await fetch("api/lists")).json());
    this.load();
  },

  async load() {
    const search = encodeURIComponent(this.byId("search").getValue());
    this.model.setProperty("/suppliers", await (await fetch(`api/suppliers?search=${search}`)).json());
  },

  open(event) {
    this.model.setProperty("/draft", structuredClone(event.getSource().getBindingContext().getObject()));
    this.byId("app").to(this.byId("detail"));
  },

  back() {
    this.byId("app").back();
  },

  confirm() {
    MessageBox.confirm("The new conditions will apply to all open orders. Continue?", {
      onClose: (action) => action === MessageBox.Action.OK && this.save(),
    });
  },

  async save() {
    const draft = this.model.getProperty("/draft");
    const response = await fetch(`api/suppliers/${draft.id}`, {
      method: "PUT", headers: { "Content-Type": "application/json" }, body: JSON.stringify(draft),
    });
    if (!response.ok) return MessageBox.error((await response.json()).message);
    await this.load();
    this.back();
    MessageToast.show(`Supplier ${draft.id} saved`);
  },
}));
