package dev.muster.world.data;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DataRemovalRequest;
import dev.muster.model.view.DeploymentView;
import dev.muster.model.view.ModuleOperation;
import dev.muster.world.Scenario;
import dev.muster.world.World;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No edit and no placement gives a service other data than it had, unasked. */
class MovedDataTest extends Scenario {
  private static final DryRunAndOverrides LEAVING =
      new DryRunAndOverrides(false, false, true, false, "muster up");
  private static final DryRunAndOverrides TYPED =
      new DryRunAndOverrides(false, true, false, false, "muster up");
  private static final String DB = stateful("db", "");
  private static final String SHOP =
      web("", "depends_on: [db]")
          + service("db", "", "volumes: [data:/data]")
          + "volumes: {data: }\n";

  @Override
  protected String[] nodes() {
    return new String[] {"a", "b"};
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          data:/data      | data:/data                 | {data: {name: shop_data}} | would lead to the volume shop_data
          data:/data      | other:/data                | {other: }                 | would lead to the volume app-other
          data:/data      | /srv/db:/data              | {}                        | would lead to /srv/db
          data:/data      | /data                      | {}                        | would lead to the volume app-web
          data:/data      | data:/dta                  | {data: }                  | would lead to nothing that is kept
          data:/data      | {type: tmpfs, target: /data} | {}                      | would lead to nothing that is kept
          data:/data      | data:/data, other:/data/up | {data: , other: }         | /data/up in web would lead to the volume app-other
          data:/data      | {type: volume, source: data, target: /data, volume: {subpath: pg}} | {data: } | would lead to pg of the volume
          /data           | data:/data                 | {data: }                  | would lead to the volume app-data
          /data           | /other                     | {}                        | would lead to nothing that is kept
          /srv/db:/data   | /srv/db2:/data             | {}                        | would lead to /srv/db2, and its data is in /srv/db
          ./db:/data      | ./db2:/data                | {}                        | /db2, and its data is in
          """)
  void anEditThatLeadsAPathElsewhereIsRefusedAlsoAfterDown(
      String was, String now, String volumes, String message) {
    done(up(mounting(was, "{data: }"), TYPED, "a"));
    String edited = mounting(now, volumes);

    Problem refusal = refusal(() -> up(edited, TYPED, "a"));

    assertThat(refusal.code()).isEqualTo("data-left-behind");
    assertThat(refusal.message()).contains(message);
    assertThat(refusal.fixes()).containsExactly("muster up --leave-data");
    if (was.startsWith("data:")) {
      world.run(new ModuleOperation.Down(false));
      assertThat(refusal(() -> up(edited, TYPED, "a"))).isEqualTo(refusal);
    }
    done(up(edited, LEAVING, "a"));
    assertThat(up(edited, TYPED, "a").outcome()).isEqualTo(ChangeOutcome.UNCHANGED);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          data:/data                       | data:/data:ro
          data:/data                       | data:/data, other:/database
          data:/data                       | data:/data, /etc/db.conf:/data/db.conf:ro
          /srv/v1:/site:ro                 | /srv/v2:/site:ro
          /var/run/docker.sock:/docker.sock | data:/data
          """)
  void anEditThatPartsNoPathFromItsDataIsTaken(String was, String now) {
    done(up(mounting(was, "{data: }"), TYPED, "a"));

    done(up(mounting(now, "{data: , other: }"), TYPED, "a"));
  }

  @Test
  void aRenamedServiceKeepsANamedVolumeAndIsRefusedAnAnonymousOne() {
    done(up(DB, TYPED, "a"));
    done(up(mounting("data:/data, /cache", "{data: }").replace("web:", "db:"), TYPED, "a"));

    assertThat(refusal(() -> up(mounting("data:/data, /cache", "{data: }"), TYPED, "a")).message())
        .startsWith("/cache in web would lead to");
  }

  @Test
  void aServiceThatComesBackIsHeldToTheVolumeThatItHad() {
    done(up(SHOP, TYPED, "a"));
    done(up(web(""), TYPED, "a"));

    assertThat(refusal(() -> up(SHOP.replace("{data: }", "{data: {name: x}}"), TYPED, "a")).code())
        .isEqualTo("data-left-behind");
  }

  @Test
  void otherCommandsAreTakenWhileAnAgreedEditIsUnderWay() {
    done(up(DB, TYPED, "a"));
    up(mounting("other:/data", "{other: }"), LEAVING, "a");

    done(world.submit(new ModuleOperation.Stop(List.of())));
  }

  @Test
  void aFailureAfterAnAgreedEditDoesNotGoBackToTheOldVolume() {
    done(up(DB, TYPED, "a"));

    DeploymentView ended =
        world.verdict(
            up(
                stateful("db", "EXIT_AFTER: 2").replace("{data: }", "{data: {name: x}}"),
                LEAVING,
                "a"));

    assertThat(ended.state()).isEqualTo(DeploymentStage.PAUSED);
    assertThat(ended.problems().getLast().message()).contains("has run on other data");
  }

  @Test
  void movingBackOntoAnOldCopyIsRefusedWithItsAge() {
    moveToB();
    world.pass(Duration.ofMinutes(2));

    Problem refusal = refusal(() -> up(DB, LEAVING, "a"));

    assertThat(refusal.code()).isEqualTo("stale-data");
    assertThat(refusal.message())
        .matches(
            "a has an old copy of the volume data, last used at 1970-01-01T00:00:\\d\\dZ; app has been on b since");
    assertThat(refusal.fixes().getFirst()).matches("muster data rm app app-data-\\w+ --node a");
    assertThat(refusal.fixes().getLast()).isEqualTo("muster up --allow stale-data");
    done(
        up(
            DB,
            new DryRunAndOverrides(false, false, true, false, List.of("stale-data"), null),
            "a"));
  }

  @Test
  void removingTheOldCopyLeavesTheOneInUseAndFreesTheNode() {
    moveToB();
    assertThat(rows()).containsExactly("a left-behind", "b in-use");
    assertThat(refusal(() -> remove("data", "b", false)).code()).isEqualTo("data-in-use");
    assertThat(refusal(() -> remove("dta", null, false)).code()).isEqualTo("no-such-data");
    remove("data", null, true);
    assertThat(rows()).hasSize(2);

    remove("data", null, false);

    assertThat(rows()).containsExactly("b in-use");
    assertThat(docker.prune()).isEmpty();
    world.pass(seconds(5));
    done(up(DB, LEAVING, "a"));
  }

  @Test
  void twoUnusedCopiesHaveToBeToldApart() {
    moveToB();
    world.run(new ModuleOperation.Down(false));

    assertThat(refusal(() -> remove("data", null, false)).fixes())
        .hasSize(2)
        .allMatch(fix -> fix.matches("muster data rm app \\S+ --node [ab]"));
  }

  @Test
  void aSecondNodeWouldGetAnEmptyDatabase() {
    done(up(SHOP, TYPED, "a"));

    Problem refusal = refusal(() -> up(SHOP, LEAVING, "a", "b"));

    assertThat(refusal.message())
        .isEqualTo("web would get a second db on b, without the data that it has on a");
    assertThat(refusal.fixes())
        .containsExactly("muster up --spread", "muster up --allow split-data");
    assertThat(refusal(() -> world.submit(new ModuleOperation.Assign("b"))).code())
        .isEqualTo("split-data");
    done(
        up(
            SHOP,
            new DryRunAndOverrides(false, false, false, false, List.of("split-data"), null),
            "a",
            "b"));
  }

  @Test
  void aFirstInstallOnTwoNodesIsToldThatEachHasItsOwnData() {
    ChangeResult first = up(SHOP, TYPED, "a", "b");

    assertThat(first.warnings())
        .extracting(Problem::message)
        .contains("each of a, b has its own data of db, and Muster copies none between them");
    done(first);
    assertThat(up(SHOP, TYPED, "a", "b").warnings()).isEmpty();
  }

  @Test
  void aStatefulServiceThatNoneDependsOnMayRunOnOneMoreNode() {
    done(up(DB, TYPED, "a"));

    assertThat(up(DB, TYPED, "a", "b").warnings())
        .extracting(Problem::code)
        .contains("separate-data");
  }

  private void moveToB() {
    done(up(DB, TYPED, "a"));
    done(up(DB, LEAVING, "b"));
  }

  private static String mounting(String mounts, String volumes) {
    return web("", "volumes: [" + mounts + "]") + "volumes: " + volumes + "\n";
  }

  private ChangeResult up(String compose, DryRunAndOverrides consent, String... on) {
    return world.submit(world.folder.compose(compose), List.of(on), consent);
  }

  private void done(ChangeResult accepted) {
    assertThat(world.verdict(accepted).state()).isEqualTo(DeploymentStage.DONE);
  }

  private ChangeResult remove(String name, String node, boolean dryRun) {
    return world.controller().data().remove(World.APP, new DataRemovalRequest(name, node, dryRun));
  }

  private List<String> rows() {
    return world.controller().data().list(World.APP.org(), true).data().stream()
        .map(row -> row.node() + " " + Words.of(row.state()))
        .toList();
  }

  @Test
  void anImageThatDeclaresOtherVolumesFailsOnceItIsPulled() {
    world.verdict(
        world.submit(world.folder.compose(web("", "image: remote-keeps-17")), List.of("a"), TYPED));
    docker.journal.clear();

    DeploymentView ended =
        world.verdict(
            world.submit(
                world.folder.compose(web("", "image: remote-keeps-18")), List.of("a"), TYPED));

    assertThat(ended.problems()).extracting(Problem::code).containsExactly("data-left-behind");
    assertThat(docker.journal).containsExactly("pull remote-keeps-18");
    assertThat(world.verdict(world.submit(world.folder, List.of("a"), LEAVING)).state())
        .isEqualTo(DeploymentStage.DONE);
  }
}
