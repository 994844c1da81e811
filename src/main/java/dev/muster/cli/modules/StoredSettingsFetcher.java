package dev.muster.cli.modules;

import dev.muster.api.ApiPaths;
import dev.muster.cli.session.Session;
import dev.muster.compose.syntax.VariableLookup;
import dev.muster.home.Home;
import dev.muster.model.ModuleId;
import dev.muster.model.ProblemException;
import dev.muster.model.view.WiringViews;
import java.nio.file.Files;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The values that {@code set} has stored for a module. They are fetched when one is first needed.
 */
final class StoredSettingsFetcher implements VariableLookup {
  private final Session session;
  private final String module;
  private @Nullable List<WiringViews.SettingRow> rows;

  StoredSettingsFetcher(Session session, String module) {
    this.session = session;
    this.module = module;
  }

  @Override
  public @Nullable String get(String name) {
    if (rows == null) {
      rows = fetch();
    }
    return rows.stream()
        .filter(row -> row.name().equals(name) && row.setBy() == WiringViews.Source.OPERATOR)
        .findFirst()
        .map(WiringViews.SettingRow::value)
        .orElse(null);
  }

  /** Skips the call in a home with no store, so that an invalid folder starts no controller. */
  private List<WiringViews.SettingRow> fetch() {
    Home home = session.connector().home();
    if (session.connector().isEmbedded() && Files.notExists(home.store())) {
      return List.of();
    }
    try {
      return session
          .api()
          .get(
              ApiPaths.module(new ModuleId(session.org(), module)) + "/settings",
              WiringViews.SettingRows.class)
          .settings();
    } catch (ProblemException e) {
      // There is no such module yet. Any other cause is reported by the call that follows.
      return List.of();
    }
  }
}
