import { Menu } from "../parts/Menu";
import { useStore } from "../store";

interface Props {
  node: number;
  x: number;
  y: number;
  close: () => void;
}

export function NodeMenu({ node, x, y, close }: Props) {
  const store = useStore();
  const isLeaf = !store.shape.value.nBranches[store.shape.value.position(node)];
  const isOpen = store.open.value.has(node);
  const way = store.way.value;
  const items = [
    { text: "Split", act: () => store.run("split", { node, draft: null, way }) },
    { text: "Split manually", act: () => store.manualRequests.value++ },
    { text: "Grow", act: () => store.run("grow", { node, way }) },
    { text: "Prune", act: () => store.run("prune", { node }), disabled: isLeaf },
    {
      text: isOpen || isLeaf ? "Collapse" : "Expand",
      act: () => store.setOpen(node, !isOpen),
      disabled: isLeaf,
      apart: true,
    },
  ];
  return <Menu label={`Node ${node}`} items={items} at={{ x, y }} close={close} />;
}
