sap.ui.define(["sap/ui/core/mvc/XMLView"], async (XMLView) => {
  (await XMLView.create({ viewName: "suppliers.App" })).placeAt("content");
});
