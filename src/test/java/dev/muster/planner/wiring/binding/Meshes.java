package dev.muster.planner.wiring.binding;

import dev.muster.model.ModuleId;
import dev.muster.model.NameValidator;
import dev.muster.model.wiring.BindingInputs;
import dev.muster.model.wiring.DeclaredWiringAndSettings;
import dev.muster.model.wiring.Grant;
import dev.muster.model.wiring.Pin;
import dev.muster.model.wiring.Provider;
import dev.muster.model.wiring.Seat;
import dev.muster.model.wiring.WiredModule;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Topologies for tests and benchmarks. */
public final class Meshes {
  static final List<String> NODES = List.of("n1", "n2", "n3", "n4");
  private static final List<String> PROVISIONS = List.of("p", "q", "r");

  private Meshes() {}

  /**
   * Small and crowded, with two orgs, so that every rule and every refusal comes up. Pins and seats
   * may point at nothing.
   */
  static BindingInputs random(Random random) {
    List<WiredModule> parties = new ArrayList<>();
    for (int number = 2 + random.nextInt(6); number > 0; number--) {
      SortedMap<String, DeclaredWiringAndSettings.Requirement> requires = new TreeMap<>();
      SortedMap<String, DeclaredWiringAndSettings.Offer> provides = new TreeMap<>();
      SortedMap<String, List<String>> seats = new TreeMap<>();
      some(PROVISIONS, 35, random)
          .forEach(name ->
              requires.put(
                  name, new DeclaredWiringAndSettings.Requirement(name, random.nextInt(4) == 0)));
      some(PROVISIONS, 30, random)
          .forEach(name ->
              provides.put(
                  name,
                  new DeclaredWiringAndSettings.Offer(
                      random.nextInt(5) == 0, random.nextInt(3) == 0, name.equals("p"))));
      provides.forEach((name, offer) ->
          seats.put(
              (offer.nodeOnly() ? "none" : "seat") + random.nextInt(2) + name,
              offer.nodeOnly() ? List.of() : List.of(name)));
      parties.add(
          new WiredModule(
              new ModuleId(
                  random.nextInt(5) == 0 ? "other" : NameValidator.DEFAULT_ORG, "m" + number),
              "i",
              new TreeSet<>(some(NODES, 45, random)),
              new DeclaredWiringAndSettings(requires, provides, seats, new TreeMap<>()),
              new TreeSet<>(),
              null));
    }
    BindingInputs topology = new BindingInputs(parties, List.of(), List.of(), List.of());
    for (int count = random.nextInt(3); count > 0; count--) {
      ModuleId consumer = one(parties, random).module();
      topology =
          topology.with(
              new Pin(
                  consumer.org(),
                  one(NODES, random),
                  one(PROVISIONS, random),
                  random.nextBoolean() ? null : consumer.name(),
                  new Provider(one(NODES, random), one(parties, random).module())));
    }
    for (WiredModule party : some(parties, 25, random)) {
      for (Map.Entry<String, List<String>> seat : party.declared().seats().entrySet()) {
        topology =
            topology.with(
                new Seat(
                    party.module().org(),
                    seat.getKey(),
                    new Provider(one(NODES, random), party.module()),
                    seat.getValue()));
      }
    }
    for (WiredModule party : some(parties, 25, random)) {
      topology =
          topology.with(
              new Grant(
                  party.module(),
                  "i",
                  "p",
                  new Provider(one(NODES, random), one(parties, random).module()),
                  "g" + party.module(),
                  List.of(),
                  "i",
                  new TreeSet<>(some(NODES, 50, random)),
                  false,
                  null,
                  new TreeSet<>()));
    }
    return topology;
  }

  /**
   * Twenty assignments a node: two providers on it, and eighteen consumers that each use all four
   * rules.
   */
  public static BindingInputs large(int nodes) {
    SortedSet<String> all =
        IntStream.range(0, nodes)
            .mapToObj(number -> "node-" + number)
            .collect(Collectors.toCollection(TreeSet::new));
    List<WiredModule> parties = new ArrayList<>();
    parties.add(provider("agent", all, "logs", false));
    parties.add(provider("ca", all, "acme-ca", false));
    parties.add(provider("db", new TreeSet<>(List.of(all.first())), "postgres", true));
    parties.add(provider("cache", new TreeSet<>(List.of(all.first(), all.last())), "valkey", true));
    SortedMap<String, DeclaredWiringAndSettings.Requirement> requires = new TreeMap<>();
    List.of("logs", "acme-ca", "postgres", "valkey")
        .forEach(
            name -> requires.put(name, new DeclaredWiringAndSettings.Requirement(name, false)));
    List<Grant> grants = new ArrayList<>();
    for (int number = 0; number < 18; number++) {
      ModuleId app = new ModuleId(NameValidator.DEFAULT_ORG, "app-" + number);
      parties.add(
          new WiredModule(
              app,
              "i",
              all,
              new DeclaredWiringAndSettings(
                  requires, new TreeMap<>(), new TreeMap<>(), new TreeMap<>()),
              new TreeSet<>(),
              null));
      grants.add(
          new Grant(
              app,
              "i",
              "postgres",
              new Provider(all.first(), parties.get(2).module()),
              app.name(),
              List.of(),
              "i",
              all,
              false,
              null,
              new TreeSet<>()));
    }
    Provider cache = new Provider(all.last(), parties.get(3).module());
    return new BindingInputs(
        parties,
        all.stream()
            .map(node -> new Pin(NameValidator.DEFAULT_ORG, node, "valkey", null, cache))
            .toList(),
        List.of(
            new Seat(
                NameValidator.DEFAULT_ORG,
                "ca",
                new Provider(all.first(), parties.get(1).module()),
                List.of("acme-ca"))),
        grants);
  }

  private static WiredModule provider(
      String name, SortedSet<String> nodes, String provision, boolean grants) {
    return new WiredModule(
        new ModuleId(NameValidator.DEFAULT_ORG, name),
        "i",
        nodes,
        new DeclaredWiringAndSettings(
            new TreeMap<>(),
            new TreeMap<>(
                Map.of(provision, new DeclaredWiringAndSettings.Offer(false, false, grants))),
            new TreeMap<>(Map.of(name, List.of(provision))),
            new TreeMap<>()),
        new TreeSet<>(),
        null);
  }

  private static <T> List<T> some(List<T> all, int percent, Random random) {
    return all.stream().filter(_ -> random.nextInt(100) < percent).toList();
  }

  private static <T> T one(List<T> all, Random random) {
    return all.get(random.nextInt(all.size()));
  }
}
