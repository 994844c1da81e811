// Builds the addresses that core/routes.js reads.
import { app } from "./app.js";

export function href(path, query) {
  const search = query ? `?${new URLSearchParams(query)}` : "";
  return `#/${app.org}${path && `/${path}`}${search}`;
}

export const moduleHref = (name, tab, query) =>
  href(`modules/${name}${tab ? `/${tab}` : ""}`, query);
export const nodeHref = (name) => href("nodes", { filter: name });
export const nodePageHref = (name) => href(`nodes/${name}`);
