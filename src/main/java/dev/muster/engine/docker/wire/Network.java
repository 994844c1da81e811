package dev.muster.engine.docker.wire;

import java.util.Map;

/** A network that exists. */
public record Network(
    String id,
    String name,
    String created,
    String driver,
    boolean internal,
    Map<String, String> options,
    Map<String, String> labels,
    Ipam ipam) {}
