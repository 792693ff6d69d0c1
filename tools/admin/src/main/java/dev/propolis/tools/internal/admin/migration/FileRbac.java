package dev.propolis.tools.internal.admin.migration;

import static java.util.Objects.requireNonNull;

import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Xml;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Element;

/** The {@code credentials.xml} of HiveMQ's File RBAC extension. Its passwords are never read. */
public final class FileRbac {
  /** What becomes of a permission that no rule can state exactly. */
  public enum Inexact {
    NARROW,
    WIDEN
  }

  /** {@code personal} has the rules whose placeholder is part of a level. */
  private record Role(ImportPlan.Role shared, List<ImportPlan.Rule> personal) {}

  private final @Nullable Inexact inexact;
  private final String rolePrefix;
  private final Set<String> declaredRoles = new HashSet<>();
  private final Set<String> roleNames = new HashSet<>();
  private final Map<String, Role> roles = new LinkedHashMap<>();
  private final Map<String, ImportPlan.Client> clients = new LinkedHashMap<>();
  private final List<String> problems = new ArrayList<>();
  private final Set<String> notices = new LinkedHashSet<>();

  private FileRbac(@Nullable Inexact inexact, String rolePrefix) {
    this.inexact = inexact;
    this.rolePrefix = rolePrefix;
  }

  /** Without {@code inexact}, a permission that no rule can state exactly is a problem. */
  public static ImportPlan read(
      String source, byte[] content, @Nullable Inexact inexact, String rolePrefix)
      throws CommandException {
    FileRbac file = new FileRbac(inexact, rolePrefix);
    try {
      file.readRoot(Xml.parse(Printable.of(source), content));
    } catch (FormatException e) {
      file.problems.add(Printable.of(source) + ": " + e.getMessage());
    }
    ImportPlan.refuseIfAny(file.problems);
    file.notices.add("passwords are not imported; each client gets a new secret");
    return new ImportPlan(
        file.roles.values().stream().map(Role::shared).toList(),
        List.copyOf(file.clients.values()),
        List.copyOf(file.notices));
  }

  private void readRoot(Element element) throws FormatException {
    if (!element.getTagName().equals("file-rbac")) {
      throw new FormatException("its root is not <file-rbac>");
    }
    RbacElement root = new RbacElement(element).only("users", "roles");
    List<RbacElement> users = root.list("users", "user");
    if (users.size() > ImportPlan.MAX_CLIENTS) {
      throw new FormatException("it has more than " + ImportPlan.MAX_CLIENTS + " users");
    }
    for (RbacElement role : root.list("roles", "role")) {
      String id = role.text("id", "");
      try {
        readRole(id, role.only("id", "permissions"));
      } catch (FormatException e) {
        problems.add("role " + Syntax.quoted(id) + ": " + e.getMessage());
      }
    }
    for (RbacElement user : users) {
      String name = user.text("name", "");
      try {
        readUser(name, user.only("name", "password", "roles"));
      } catch (FormatException e) {
        problems.add("user " + Syntax.quoted(name) + ": " + e.getMessage());
      }
    }
  }

  private void readRole(String id, RbacElement role) throws FormatException {
    declaredRoles.add(id);
    String name = Syntax.name(rolePrefix + id.replaceAll("[^A-Za-z0-9._@-]", "-"));
    if (!roleNames.add(name)) {
      throw new FormatException("an earlier role also becomes " + name);
    } else if (!name.equals(rolePrefix + id)) {
      notices.add("role " + Syntax.quoted(id) + " is named " + name);
    }
    Set<ImportPlan.Rule> rules = new LinkedHashSet<>();
    int number = 0;
    for (RbacElement element : role.list("permissions", "permission")) {
      String where = "role " + Syntax.quoted(id) + ", permission " + ++number + ": ";
      try {
        RbacPermission permission = RbacPermission.read(element, inexact == Inexact.WIDEN);
        report(where, permission);
        rules.addAll(permission.rules());
      } catch (FormatException e) {
        problems.add(where + e.getMessage());
      }
    }
    Map<Boolean, List<ImportPlan.Rule>> forRole =
        rules.stream().collect(Collectors.partitioningBy(RbacPermission::suitsARole));
    List<ImportPlan.Rule> personal = requireNonNull(forRole.get(false));
    if (!personal.isEmpty()) {
      notices.add(
          "role "
              + name
              + " has a placeholder within a level; each of its users gets those rules as its own");
    }
    roles.put(id, new Role(new ImportPlan.Role(name, requireNonNull(forRole.get(true))), personal));
  }

  private void report(String where, RbacPermission permission) {
    if (permission.usesClientId()) {
      notices.add(
          "${{clientid}} now stands for the user's name, and no longer for any Client Identifier that it chooses");
    }
    if (permission.demands().isEmpty()) {
      return;
    }
    String cause = where + "no rule can demand " + String.join(" or ", permission.demands());
    if (inexact == null) {
      problems.add(cause + "; choose --inexact narrow or --inexact widen");
    } else if (permission.rules().isEmpty()) {
      notices.add(cause + "; it is LEFT OUT");
    } else {
      notices.add(
          cause
              + (inexact == Inexact.WIDEN ? "; it is WIDENED to " : "; it is NARROWED to ")
              + permission.rules().stream()
                  .map(ImportPlan.Rule::describe)
                  .collect(Collectors.joining(" and ")));
    }
  }

  private void readUser(String name, RbacElement user) throws FormatException {
    Syntax.clientName(name);
    Set<String> held = new LinkedHashSet<>();
    Set<ImportPlan.Rule> own = new LinkedHashSet<>();
    for (RbacElement reference : user.list("roles", "id")) {
      String id = reference.text();
      Role role = roles.get(id);
      if (role != null) {
        held.add(role.shared().name());
        for (ImportPlan.Rule rule : role.personal()) {
          own.add(
              rule.withFilter(
                  Syntax.filter(rule.filter().replace(RbacPermission.NAME, Names.inTopic(name)))));
        }
      } else if (!declaredRoles.contains(id)) {
        throw new FormatException("the file has no role " + Syntax.quoted(id));
      }
    }
    ImportPlan.Client client =
        new ImportPlan.Client(
            name, List.copyOf(held), List.of(), Map.of(), List.copyOf(own), Optional.empty());
    if (clients.putIfAbsent(name, client) != null) {
      throw new FormatException("it is there twice");
    }
  }
}
