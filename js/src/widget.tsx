import type { RenderProps } from "@anywidget/types";
import { render as draw } from "preact";
import "./theme.css";
import { Frame } from "./frame/Frame";
import { Store, StoreContext } from "./store";

function render({ model, el }: RenderProps) {
  const store = new Store(model);
  el.classList.add("tw-host");
  draw(
    <StoreContext.Provider value={store}>
      <Frame />
    </StoreContext.Provider>,
    el,
  );
  return () => {
    draw(null, el);
    store.client.close();
  };
}

export default { render };
