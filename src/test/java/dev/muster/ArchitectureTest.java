package dev.muster;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMethodCall;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.muster");

  private static final String[] PURE = packages("model planner engine.reconcile compose.render");

  @ParameterizedTest(name = "{0} may use {1}")
  @CsvSource({
    "model, ''",
    "support, model",
    "compose, model support",
    "planner, model compose.render",
    "link, model support",
    "store, model support",
    "store.table, model support store.dump",
    "store.database, model support store.dump",
    "trust, model support",
    "bus, model support trust link.nats",
    "controller, model support planner link store trust",
    "controller.core, model support store",
    "controller.state, model support planner store controller.core",
    "controller.nodes, model support planner link store controller.core controller.state",
    "engine, model support link",
    "engine.reconcile, model engine.runtime",
    "engine.docker, model support engine.runtime engine.host",
    "engine.process, model support engine.runtime engine.host",
    "engine.haproxy, model support engine.runtime engine.host",
    "engine.network, model support engine.runtime engine.host",
    "engine.firewall, model support engine.runtime engine.host",
    "api, model support trust controller link.stream",
    "api.client, model support trust api",
    "home, model support",
    "cli, model support api compose home"
  })
  void dependenciesPointOneWay(String part, String allowed) {
    noClasses()
        .that()
        .resideInAnyPackage(packages(part))
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("dev.muster..")
                .and(DescribedPredicate.not(resideInAnyPackage(packages(part + " " + allowed)))))
        .check(SOURCE);
  }

  /** Every package, with those below it: the classes of the package itself count as one more. */
  @Test
  void noPackagesFormACycle() {
    Set<String> parents = new TreeSet<>();
    for (JavaClass type : SOURCE) {
      for (String name = type.getPackageName();
          name.startsWith("dev.muster");
          name = name.substring(0, name.lastIndexOf('.'))) {
        parents.add(name);
      }
    }
    assertThat(parents).contains("dev.muster.controller", "dev.muster.model", "dev.muster.cli");
    parents.forEach(parent ->
        slices().assignedFrom(childrenOf(parent)).should().beFreeOfCycles().check(SOURCE));
  }

  @Test
  void theConsolesScriptsFormNoCycle() throws IOException {
    Map<Path, List<Path>> imports = new HashMap<>();
    try (Stream<Path> files = Files.walk(Path.of("src/main/resources/dev/muster/console"))) {
      for (Path script : files.filter(file -> file.toString().endsWith(".js")).toList()) {
        imports.put(
            script,
            Pattern.compile("(?:from |import\\()\"(\\.[^\"]+)\"")
                .matcher(Files.readString(script))
                .results()
                .map(found -> script.resolveSibling(found.group(1)).normalize())
                .toList());
      }
    }
    assertThat(imports.values()).anyMatch(used -> !used.isEmpty());

    // What imports nothing that is left cannot be in a cycle.
    for (int before = -1; imports.size() != before; ) {
      before = imports.size();
      imports.values().removeIf(used -> used.stream().noneMatch(imports::containsKey));
    }

    assertThat(imports.keySet()).isEmpty();
  }

  private static SliceAssignment childrenOf(String parent) {
    return new SliceAssignment() {
      @Override
      public SliceIdentifier getIdentifierOf(JavaClass type) {
        String name = type.getPackageName() + ".";
        return name.startsWith(parent + ".")
            ? SliceIdentifier.of(
                parent + "." + name.substring(parent.length() + 1).replaceFirst("\\..*", ""))
            : SliceIdentifier.ignore();
      }

      @Override
      public String getDescription() {
        return parent;
      }
    };
  }

  @Test
  void theCommandLineReachesTheControllerOnlyThroughTheApi() {
    noClasses()
        .that()
        .resideInAnyPackage(packages("cli api.client"))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(packages("api.server"))
        .check(SOURCE);
  }

  @Test
  void onlyTheStoreRunsStatementsSoThatNoneEscapesItsFence() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.muster.store..")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "dev\\.muster\\.store\\.table\\.(Sql|StatementCache)|java\\.sql\\.\\w*Statement|org\\.jdbi\\..*")
        .check(SOURCE);
  }

  @Test
  void decidingUsesNoThreadRandomnessOrInputAndOutput() {
    noClasses()
        .that()
        .resideInAnyPackage(PURE)
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "java\\.(nio\\.file|nio\\.channels|util\\.concurrent|util\\.random)\\..*|java\\.io\\.(File.*|.*Stream)"
                + "|java\\.lang\\.(Thread|System|Runtime|Process.*)|java\\.util\\.(Random|UUID)|java\\.security\\.SecureRandom"
                + "|java\\.net\\.(?!URI$).*|java\\.time\\.(Clock|InstantSource)|org\\.slf4j\\..*")
        .check(SOURCE);
  }

  @Test
  void decidingReadsNoClock() {
    noClasses()
        .that()
        .resideInAnyPackage(PURE)
        .should()
        .callMethodWhere(calls("java\\.time\\..*\\.now"))
        .check(SOURCE);
  }

  @Test
  void thePlannerAndTheReconcilerMakeNoCollectionWhoseOrderChangesBetweenRuns() {
    noClasses()
        .that()
        .resideInAnyPackage(packages("planner engine.reconcile"))
        .should()
        .callMethodWhere(
            calls(
                "java\\.util\\.(Set|Map)\\.(of|ofEntries|copyOf)|java\\.util\\.Hash(Set|Map)\\.(forEach|stream|values|keySet|entrySet|iterator)"))
        .check(SOURCE);
  }

  private static DescribedPredicate<JavaMethodCall> calls(String pattern) {
    return DescribedPredicate.describe(
        pattern, call -> (call.getTargetOwner().getName() + "." + call.getName()).matches(pattern));
  }

  private static String[] packages(String parts) {
    return Stream.of(parts.strip().split(" "))
        .map(part -> "dev.muster." + part + "..")
        .toArray(String[]::new);
  }
}
