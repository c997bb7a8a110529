<!-- Two pages: the list of suppliers, and the contract of one. Every control is a stock OpenUI5 control. -->
<mvc:View controllerName="suppliers.App" displayBlock="true" height="100%" xmlns="sap.m" xmlns:mvc="sap.ui.core.mvc"
          xmlns:core="sap.ui.core" xmlns:f="sap.ui.layout.form">
  <App id="app">
    <Page title="Manage Suppliers">
      <Table items="{/suppliers}" noDataText="No suppliers found" growing="true" growingThreshold="15">
        <headerToolbar>
          <OverflowToolbar>
            <Title text="Suppliers ({= ${/suppliers}.length })"/>
            <ToolbarSpacer/>
            <SearchField id="search" width="20rem" placeholder="Number or name" search=".load"/>
          </OverflowToolbar>
        </headerToolbar>
        <columns>
          <Column><Text text="Number"/></Column>
          <Column><Text text="Name"/></Column>
          <Column><Text text="Payment Terms"/></Column>
          <Column><Text text="Buyer"/></Column>
        </columns>
        <ColumnListItem type="Navigation" press=".open">
          <ObjectIdentifier title="{id}"/>
          <Text text="{name}"/>
          <Text text="{terms}"/>
          <Text text="{buyer}"/>
        </ColumnListItem>
      </Table>
    </Page>
    <Page id="detail" title="{/draft/name} ({/draft/id})" showNavButton="true" navButtonPress=".back">
      <f:SimpleForm title="Contract" editable="true" layout="ResponsiveGridLayout" labelSpanL="3" labelSpanM="3"
                    emptySpanL="4" emptySpanM="4">
        <Label text="Payment Terms" required="true"/>
        <Select selectedKey="{/draft/terms}" items="{/lists/terms}"><core:Item key="{}" text="{}"/></Select>
        <Label text="Buyer" required="true"/>
        <Input value="{/draft/buyer}" showSuggestion="true" suggestionItems="{/lists/buyers}">
          <suggestionItems><core:Item text="{}"/></suggestionItems>
        </Input>
        <Label text="Categories" required="true"/>
        <MultiComboBox selectedKeys="{/draft/categories}" items="{/lists/categories}">
          <core:Item key="{}" text="{}"/>
        </MultiComboBox>
        <Label text="Valid Until" required="true"/>
        <DatePicker value="{/draft/validUntil}" valueFormat="yyyy-MM-dd" displayFormat="dd.MM.yyyy"/>
        <Label text="Lead Time (Days)"/>
        <StepInput value="{/draft/leadTime}"/>
        <Label text="Remark"/>
        <TextArea value="{/draft/remark}" rows="4"/>
      </f:SimpleForm>
      <footer>
        <OverflowToolbar>
          <ToolbarSpacer/>
          <Button text="Save" type="Emphasized" press=".confirm"/>
          <Button text="Cancel" press=".back"/>
        </OverflowToolbar>
      </footer>
    </Page>
  </App>
</mvc:View>
