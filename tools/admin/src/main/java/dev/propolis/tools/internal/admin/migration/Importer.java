package dev.propolis.tools.internal.admin.migration;

import dev.propolis.adminapi.internal.ClientApi.AddedClient;
import dev.propolis.adminapi.internal.Effect;
import dev.propolis.adminapi.internal.PolicyApi.ListedRule;
import dev.propolis.adminapi.internal.PolicyApi.Memberships;
import dev.propolis.adminapi.internal.PolicyApi.Rule;
import dev.propolis.adminapi.internal.Secret;
import dev.propolis.adminapi.internal.Subject;
import dev.propolis.adminapi.internal.TopicApi.ProtectedFilter;
import dev.propolis.adminapi.internal.WholePolicyApi;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.admin.AdminApi;
import dev.propolis.tools.internal.admin.Administrator;
import dev.propolis.tools.internal.admin.Wording;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.PrivateFiles;
import dev.propolis.tools.internal.common.ProgressBar;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Carries out an import so that it can be stopped at any point and run again. It never gives a
 * right to a client or role that it did not make.
 */
public final class Importer {
  private static final int BATCH_SIZE = WholePolicyApi.MAX_CLIENTS_PER_IMPORT;

  private final StackFolder folder;
  private final Administrator administrator;
  private final AdminApi api;
  private final ImportPlan plan;
  private final ImportedFiles files;
  private final ProgressBar progress;
  private final Consumer<String> notices;

  /** Whether each client of the server is revoked. */
  private final Map<String, Boolean> existing = new HashMap<>();

  public Importer(
      Administrator administrator,
      ImportPlan plan,
      Consumer<String> notices,
      ProgressBar progress) {
    this.progress = progress;
    files = new ImportedFiles(administrator);
    this.administrator = administrator;
    this.notices = notices;
    folder = administrator.folder();
    api = administrator.api();
    this.plan = plan;
  }

  /** Returns what it has done, or in a dry run would do. */
  public List<String> run(boolean dryRun) throws IOException, CommandException {
    plan.notices().forEach(notices);
    // Fails now if the folder does not say which broker the clients' files are to name.
    administrator.endpoints().clientSettings();
    try (FileChannel lock =
        FileChannel.open(
            PrivateFiles.createFolder(folder.clients()).resolve(".import-lock"),
            StandardOpenOption.CREATE,
            StandardOpenOption.WRITE)) {
      if (lock.tryLock() == null) {
        throw new CommandException("another import is running in " + folder.root());
      }
      loadClients();
      Set<String> roles = new HashSet<>(api.holders(Subject.Kind.ROLE));
      List<String> conflicts = new ArrayList<>();
      checkRoles(roles, conflicts);
      List<ImportPlan.Client> pending = pendingClients(conflicts);
      ImportPlan.refuseIfAny(conflicts);
      noteProtectedTopics();
      noteMissingAttributes(roles, pending);
      if (dryRun) {
        return Stream.concat(
                plan.roles().stream().map(ImportPlan.Role::describe),
                pending.stream().map(ImportPlan.Client::describe))
            .toList();
      }
      apply(roles, pending);
      files.forgetIdIfDone();
      int done = plan.clients().size() - pending.size();
      return List.of(
          "roles: %d, clients added: %d, already imported: %d; the clients' files are in %s"
              .formatted(plan.roles().size(), pending.size(), done, folder.clients()));
    }
  }

  private void apply(Set<String> roles, List<ImportPlan.Client> pending)
      throws IOException, CommandException {
    String current = "";
    int done = 0;
    try (files) {
      for (ImportPlan.Role role : plan.roles()) {
        Subject subject = Subject.role(role.name());
        current = Wording.subject(subject);
        boolean exists = roles.contains(role.name());
        if (!exists) {
          api.addHolder(subject);
        }
        addRules(subject, role.rules(), exists ? rulesOf(subject) : Set.of());
      }
      List<ImportPlan.Client> absent = new ArrayList<>();
      for (ImportPlan.Client client : pending) {
        if (existing.containsKey(client.name())) {
          current = "client " + client.name();
          complete(client);
          progress.show(++done, pending.size());
        } else {
          absent.add(client);
        }
      }
      for (int from = 0; from < absent.size(); from += BATCH_SIZE) {
        List<ImportPlan.Client> batch =
            absent.subList(from, Math.min(absent.size(), from + BATCH_SIZE));
        current = done + " of " + pending.size() + " clients";
        add(batch);
        done += batch.size();
        progress.show(done, pending.size());
      }
    } catch (CommandException e) {
      throw new CommandException(
          "the import stopped at "
              + current
              + ", and the same command resumes it: "
              + e.getMessage());
    }
  }

  /** The server adds all of a batch, or none. */
  private void add(List<ImportPlan.Client> batch) throws IOException, CommandException {
    files.mark(batch);
    List<AddedClient> added;
    try {
      added =
          api.importClients(files.id(), batch.stream().map(ImportPlan.Client::toRequest).toList());
    } catch (CommandException e) {
      // Only the answer may have been lost, and then the next run needs the markers.
      loadClients();
      if (!existing.containsKey(batch.get(0).name()) || !isOwn(batch.get(0))) {
        files.unmark(batch);
      }
      throw e;
    }
    files.finish(
        batch, added.stream().collect(Collectors.toMap(AddedClient::name, AddedClient::secret)));
  }

  /** Nobody has the client's secret until its file is written, and that comes last. */
  private void complete(ImportPlan.Client client) throws IOException, CommandException {
    Subject subject = Subject.client(client.name());
    Secret secret = api.resetSecret(client.name()).secret();
    for (Map.Entry<String, String> attribute : client.attributes().entrySet()) {
      api.setAttribute(client.name(), attribute.getKey(), attribute.getValue());
    }
    addRules(subject, client.rules(), rulesOf(subject));
    for (String role : client.roles()) {
      api.addMember(Subject.role(role), subject);
    }
    for (String group : client.groups()) {
      api.addMember(new Subject(Subject.Kind.GROUP, group), subject);
    }
    files.finish(List.of(client), Map.of(client.name(), secret));
  }

  private void addRules(Subject owner, List<ImportPlan.Rule> rules, Set<ImportPlan.Rule> present)
      throws CommandException {
    for (ImportPlan.Rule rule : rules) {
      if (!present.contains(rule)) {
        api.addRule(owner, rule.toRequest());
      }
    }
  }

  private void checkRoles(Set<String> roles, List<String> conflicts) throws CommandException {
    Set<String> known = new HashSet<>(roles);
    for (ImportPlan.Role role : plan.roles()) {
      if (!known.add(role.name()) && !canBeCompleted(role)) {
        conflicts.add("role " + role.name() + " exists with other rules; choose a --role-prefix");
      }
    }
    Set<String> groups = Set.copyOf(api.holders(Subject.Kind.GROUP));
    Set<String> missing = new HashSet<>();
    for (ImportPlan.Client client : plan.clients()) {
      Stream.concat(
              client.roles().stream().filter(role -> !known.contains(role)).map("role "::concat),
              client.groups().stream()
                  .filter(group -> !groups.contains(group))
                  .map("group "::concat))
          .forEach(
              holder -> {
                if (missing.add(holder)) {
                  conflicts.add(client.withLine("there is no " + holder + "; add it first"));
                }
              });
    }
  }

  /**
   * A role that an import left half made has some of its rules, and nobody who would gain the rest.
   */
  private boolean canBeCompleted(ImportPlan.Role role) throws CommandException {
    Subject subject = Subject.role(role.name());
    Set<ImportPlan.Rule> present = rulesOf(subject);
    Set<ImportPlan.Rule> planned = Set.copyOf(role.rules());
    if (present.equals(planned)) {
      return true;
    }
    Memberships memberships = api.memberships(subject);
    return planned.containsAll(present)
        && memberships.members().isEmpty()
        && memberships.memberOf().isEmpty()
        && api.enrolments().stream().noneMatch(code -> code.roles().contains(role.name()));
  }

  private boolean isOwn(ImportPlan.Client client) throws IOException, CommandException {
    return api.client(client.name()).importId().equals(Optional.of(files.id()));
  }

  /**
   * A client that this import left half made has a marker, no file, and nothing beyond its plan.
   */
  private boolean canBeCompleted(ImportPlan.Client client) throws IOException, CommandException {
    if (!files.isHalfMade(client) || !isOwn(client)) {
      return false;
    }
    Subject subject = Subject.client(client.name());
    for (Subject holder : api.memberships(subject).memberOf()) {
      List<String> planned = holder.kind() == Subject.Kind.ROLE ? client.roles() : client.groups();
      if (!planned.contains(holder.name())) {
        return false;
      }
    }
    return api.attributes(client.name()).stream()
            .allMatch(held -> client.attributes().containsKey(held.name()))
        && client.rules().containsAll(rulesOf(subject));
  }

  private List<ImportPlan.Client> pendingClients(List<String> conflicts)
      throws IOException, CommandException {
    List<ImportPlan.Client> pending = new ArrayList<>();
    for (ImportPlan.Client client : plan.clients()) {
      Boolean revoked = existing.get(client.name());
      if (revoked == null) {
        files.fileOf(client);
        pending.add(client);
      } else if (revoked) {
        conflicts.add(
            client.withLine(
                "client " + client.name() + " is revoked or retired, and a name is never reused"));
      } else if (!files.isImported(client)) {
        if (canBeCompleted(client)) {
          pending.add(client);
        } else {
          conflicts.add(
              client.withLine(
                  "client "
                      + client.name()
                      + " exists, and was not imported on these terms; leave it out, and change it with the other admin commands"));
        }
      }
    }
    return pending;
  }

  /** File RBAC's clients could never use protected topics, so there the same filter gives more. */
  private void noteProtectedTopics() throws CommandException {
    if (plan.roles().isEmpty()) {
      return;
    }
    for (ProtectedFilter protection : api.protections()) {
      String filter = protection.filter();
      String topics = protection.level().label() + " topics under " + Printable.whole(filter);
      Stream.concat(
              plan.roles().stream()
                  .filter(role -> reach(role.rules(), filter))
                  .map(role -> "role " + role.name()),
              plan.clients().stream()
                  .filter(client -> reach(client.rules(), filter))
                  .map(client -> "client " + client.name()))
          .forEach(who -> notices.accept(who + " reaches the " + topics));
    }
  }

  /** An empty cell or a misspelt column would otherwise show only when the device is refused. */
  private void noteMissingAttributes(Set<String> roles, List<ImportPlan.Client> pending)
      throws CommandException {
    for (String role : roles) {
      List<ImportPlan.Client> members =
          pending.stream().filter(client -> client.roles().contains(role)).toList();
      if (members.isEmpty()) {
        continue;
      }
      for (String attribute :
          rulesOf(Subject.role(role)).stream()
              .flatMap(ImportPlan.Rule::attributes)
              .distinct()
              .toList()) {
        List<ImportPlan.Client> lacking =
            members.stream().filter(client -> !client.attributes().containsKey(attribute)).toList();
        if (!lacking.isEmpty()) {
          notices.accept(
              "role %s needs attr.%s; clients without it: %d, first %s"
                  .formatted(role, attribute, lacking.size(), lacking.get(0).name()));
        }
      }
    }
  }

  private static boolean reach(List<ImportPlan.Rule> rules, String filter) {
    return rules.stream().anyMatch(rule -> rule.mayOverlap(filter));
  }

  private void loadClients() throws CommandException {
    api.clients().forEach(client -> existing.put(client.name(), client.revoked()));
  }

  /** A deny rule, or one that expires, gets an action that no plan has. */
  private Set<ImportPlan.Rule> rulesOf(Subject owner) throws CommandException {
    Set<ImportPlan.Rule> rules = new HashSet<>();
    for (ListedRule listed : api.rules(owner)) {
      Rule rule = listed.rule();
      boolean lastingAllow = rule.effect() == Effect.ALLOW && rule.expiresAt().isEmpty();
      rules.add(
          new ImportPlan.Rule(
              lastingAllow ? rule.action().label() : "other",
              rule.filter(),
              rule.limits().maxQos().orElse(ImportPlan.Rule.ANY_QOS),
              rule.limits().retain().isEmpty(),
              rule.limits().shareGroups().orElse(null)));
    }
    return rules;
  }
}
