-- Each pass lists plans. These answer that without reading the large sealed columns.
DROP INDEX assignments_by_node;
CREATE INDEX assignments_by_node ON assignments (node, org, module, installation, generation, hash);
CREATE INDEX nodes_with_plan_sequence ON nodes (name, plan_sequence);
