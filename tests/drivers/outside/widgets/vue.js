import "element-plus/dist/index.css";
import ElementPlus, { ElMessage } from "element-plus";
import { createApp } from "vue";
import draggable from "vuedraggable";

createApp({
  components: { draggable },
  data: () => ({ city: "", day: "", open: false, toast: false, saved: false, tasks: ["Pick", "Pack", "Ship", "Bill"] }),
  methods: {
    async search(text, give) {
      const cities = await (await fetch(`/cities?q=${encodeURIComponent(text)}`)).json();
      give(cities.map((value) => ({ value })));
    },
    async save() {
      await fetch("/save", { method: "POST" });
      this.open = false;
      this.toast = true;
      ElMessage({ message: "Done", customClass: "moving" });
    },
  },
})
  .use(ElementPlus)
  .mount("#app");
