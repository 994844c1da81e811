// Addresses are #/ORG, #/ORG/SECTION, #/ORG/modules/MODULE/TAB and #/ORG/nodes/NODE.

export const SECTIONS = [
  { path: "", name: "Overview", page: () => import("../pages/overview.js") },
  { path: "modules", name: "Modules", page: () => import("../pages/modules.js") },
  { path: "wiring", name: "Wiring", page: () => import("../pages/wiring.js") },
  { path: "secrets", name: "Secrets", page: () => import("../pages/secrets.js") },
  { path: "settings", name: "Settings", page: () => import("../pages/settings.js") },
  { path: "data", name: "Data", page: () => import("../pages/data.js") },
  { path: "jobs", name: "Jobs", page: () => import("../pages/jobs.js") },
  { path: "nodes", name: "Nodes", page: () => import("../pages/nodes.js") },
  {
    path: "network",
    name: "Network",
    page: () => import("../pages/network.js"),
    role: "mesh-admin",
  },
  { path: "events", name: "Events", page: () => import("../pages/events.js") },
  { path: "audit", name: "Audit", page: () => import("../pages/audit.js"), role: "org-admin" },
];

/** The page of one module, and of one node. */
const ONE = {
  modules: () => import("../pages/module.js"),
  nodes: () => import("../pages/node.js"),
};

export function currentRoute() {
  const [path, query] = location.hash.slice(2).split("?");
  const [org, name = "", rest, tab = ""] = path.split("/");
  const section = SECTIONS.find((each) => each.path === name) ?? SECTIONS[0];
  const module = section.path === "modules" && rest ? rest : null;
  const node = section.path === "nodes" && rest ? rest : null;
  return {
    address: location.hash.slice(1),
    org: org || null,
    section,
    module,
    node,
    tab,
    query: new URLSearchParams(query),
    page: module || node ? ONE[section.path] : section.page,
  };
}
