package dev.muster.cli.inspect;

import dev.muster.api.ApiPaths;
import dev.muster.cli.fleet.NodeDoctor;
import dev.muster.cli.output.FindingsText;
import dev.muster.cli.session.ExitCode;
import dev.muster.cli.session.ModuleApiCalls;
import dev.muster.cli.session.Session;
import dev.muster.home.Home;
import dev.muster.home.HomeDaemonRole;
import dev.muster.home.NodeMembershipFile;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.report.DoctorFinding;
import dev.muster.model.report.DoctorFinding.Level;
import dev.muster.model.state.Condition;
import dev.muster.model.view.Listings;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(description = "Check that Muster and its runtimes work here.")
public final class DoctorCommand implements Callable<Integer> {
  private final Session session;

  public DoctorCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() {
    List<DoctorFinding> findings = new ArrayList<>();
    findings.add(
        new DoctorFinding(
            "java", Level.OK, Runtime.version() + " in " + System.getProperty("java.home"), null));
    Home home = session.connector().home();
    NodeMembershipFile.of(home)
        .ifPresent(member -> findings.addAll(NodeDoctor.diagnose(home, member)));
    if (HomeDaemonRole.of(home) != HomeDaemonRole.NODE
        || session.connector().mesh().login() != null) {
      askController(findings);
    }
    if (Files.isDirectory(home.root())) {
      findings.add(1, room(home));
    }
    session.show(new Listings.Findings(findings), (out, _) -> FindingsText.print(out, findings));
    return findings.stream().anyMatch(each -> each.level() == Level.ERROR)
        ? ExitCode.FAILURE
        : ExitCode.SUCCESS;
  }

  private void askController(List<DoctorFinding> findings) {
    try {
      findings.addAll(
          session
              .api()
              .get(ApiPaths.scope(session.loginOrg()) + "/doctor", Listings.Findings.class)
              .findings());
      for (Condition condition : ModuleApiCalls.status(session, null, List.of()).conditions()) {
        findings.add(
            new DoctorFinding(
                condition.id(),
                Level.WARNING,
                condition.message(),
                condition.fixes().stream().findFirst().orElse(null)));
      }
    } catch (ProblemException e) {
      for (Problem each : e.problems()) {
        findings.add(new DoctorFinding("controller", Level.ERROR, each.message(), each.hint()));
      }
    }
  }

  private static DoctorFinding room(Home home) {
    long mebibytes = home.root().toFile().getUsableSpace() >> 20;
    boolean low = mebibytes < 100;
    return new DoctorFinding(
        "home",
        low ? Level.WARNING : Level.OK,
        home.root() + ", with " + mebibytes + " MiB free",
        low ? "Free some space: no change can be stored on a full disk." : null);
  }
}
