// A module's services, each with what the operator can do to it alone.
import { get, modulePath } from "../core/api.js";
import { mayChange } from "../core/app.js";
import { count } from "../core/format.js";
import { h } from "../core/html.js";
import { changeButton } from "../change/buttons.js";
import * as changes from "../change/changes.js";
import { faint, section, table } from "../ui/parts.js";
import { problems } from "../ui/problems.js";
import { badge } from "../ui/states.js";

/** The rest of the page is still of use where the module's files cannot be read. */
export const loadServices = (module, signal) =>
  get(modulePath(module, "/services"), signal).catch((failure) => {
    if (failure.passes) {
      throw failure;
    }
    return { services: [], trouble: failure.problems };
  });

export function serviceControls(module, { services, trouble = [] }, spread) {
  const columns = [
    { name: "Service", class: "lead", cell: (service) => service.name },
    { name: "Wanted", cell: (service) => wanted(service, spread) },
    mayChange(module) && {
      name: "",
      class: "buttons",
      cell: (service) => buttons(module, service, spread),
    },
  ];
  return (
    problems(trouble) ||
    (services.length > 0 &&
      section(
        "Services",
        null,
        table("Services", columns, services, (service) => service.name),
      ))
  );
}

function wanted({ replicas, stopped, scheduled }, spread) {
  if (stopped || replicas === 0) {
    return badge("stopped", stopped ? "stopped" : "scaled to 0");
  }
  if (replicas === undefined) {
    return scheduled ? "Runs on its schedule" : "One replica on each node";
  }
  return [count(replicas, "replica"), faint(spread ? " in the whole fleet" : " on each node")];
}

function buttons(module, { name, replicas, stopped, scheduled }, spread) {
  const button = (text, change) => changeButton(text, change, { label: `${text} ${name}` });
  const runs = !stopped && replicas !== 0;
  const scale = {
    module,
    title: `Scale ${module} ${name}`,
    fields: [
      {
        label: spread ? "Replicas in the whole fleet" : "Replicas on each node",
        name: "count",
        type: "number",
        min: 0,
        value: replicas,
        required: true,
      },
    ],
    make: (values) => changes.scale(module, name, Number(values.count), spread),
  };
  return h(
    "div.actions",
    replicas !== undefined && button("Scale", scale),
    stopped && button("Start", changes.start(module, [name])),
    runs && !scheduled && button("Restart", changes.restart(module, [name])),
    runs && button("Stop", changes.stop(module, [name])),
  );
}
