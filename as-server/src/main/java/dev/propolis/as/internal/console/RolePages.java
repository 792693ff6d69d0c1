package dev.propolis.as.internal.console;

import dev.propolis.adminapi.internal.Subject;
import dev.propolis.as.internal.policy.Directory;
import dev.propolis.as.internal.policy.DirectoryStore;
import dev.propolis.as.internal.policy.Rules;
import dev.propolis.as.internal.policy.Subjects;
import java.time.Clock;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.servlet.View;

/** Roles and groups, with their members. */
@ConsoleController
record RolePages(
    Directory directory, DirectoryStore subjects, Rules rules, Notices notices, Clock clock) {
  private static final String PATH = "/console/roles";
  private static final String HOLDER = "/console/{kind:roles|groups}/{name}";

  @GetMapping(PATH)
  Page list(@RequestAttribute Form form) {
    Stream<Subject> all =
        Stream.of(Subject.Kind.ROLE, Subject.Kind.GROUP)
            .flatMap(kind -> subjects.all(kind).stream());
    return new Page("roles", "Roles and groups")
        .listing(form, Paging.search(form, PATH, all, Subject::name));
  }

  @PostMapping(PATH)
  View add(@RequestAttribute Form form) {
    return form.attempt(
        () -> list(form),
        () -> {
          Subject holder =
              new Subject(
                  form.text("kind").equals("groups") ? Subject.Kind.GROUP : Subject.Kind.ROLE,
                  form.validName("name"));
          directory.create(holder);
          return notices.done("Added the " + holder + ".", pathOf(holder));
        });
  }

  @GetMapping(HOLDER)
  Page show(
      @AuthenticationPrincipal Person person,
      @PathVariable String kind,
      @PathVariable String name,
      @RequestAttribute Form form) {
    Subject holder = Subjects.fromRoute(kind, name);
    subjects.require(holder);
    boolean isRole = holder.kind() == Subject.Kind.ROLE;
    // A group's few roles go before its many clients.
    Stream<Subject> members =
        subjects.membersOf(holder).stream().sorted(Comparator.comparing(Subject::kind).reversed());
    return new Page("role", (isRole ? "Role " : "Group ") + name)
        .in("roles")
        .with("subject", holder)
        .with("isRole", isRole)
        .with("holders", subjects.holdersOf(holder))
        .with("rules", isRole ? rules.list(person.authority(), holder) : List.of())
        .with("now", clock.instant())
        .listing(form, Paging.search(form, pathOf(holder), members, Subject::name));
  }

  @PostMapping(HOLDER + "/members")
  View addMember(
      @AuthenticationPrincipal Person person,
      @PathVariable String kind,
      @PathVariable String name,
      @RequestAttribute Form form) {
    return form.attempt(
        () -> show(person, kind, name, form),
        () -> {
          Subject holder = Subjects.fromRoute(kind, name);
          Subject member = member(form);
          return notices.done(
              "Added the " + member + ".",
              directory.addMember(holder, member).olderGrantsExpireAt(),
              pathOf(holder));
        });
  }

  @PostMapping(HOLDER + "/members/remove")
  View removeMember(
      @PathVariable String kind, @PathVariable String name, @RequestAttribute Form form) {
    Subject holder = Subjects.fromRoute(kind, name);
    Subject member = member(form);
    String next = pathOf(form.has("from_member") ? member : holder);
    if (!form.isConfirmed()) {
      return form.askToConfirm(
          "Remove " + member.name() + " from " + name,
          "The rules that come by way of the " + holder + " no longer apply, deny rules included.",
          next);
    }
    return notices.done(
        "Removed the " + member + " from the " + holder + ".",
        directory.removeMember(holder, member).olderGrantsExpireAt(),
        next);
  }

  @PostMapping(HOLDER + "/remove")
  View remove(
      @AuthenticationPrincipal Person person,
      @PathVariable String kind,
      @PathVariable String name,
      @RequestAttribute Form form) {
    Subject holder = Subjects.fromRoute(kind, name);
    if (!form.isConfirmed()) {
      return form.askToConfirm(
          "Remove the " + holder,
          "It must have no members. A role's rules and enrolment codes go with it.",
          pathOf(holder));
    }
    return form.attempt(
        () -> show(person, kind, name, form),
        () ->
            notices.done(
                "Removed the " + holder + ".",
                directory.delete(holder).olderGrantsExpireAt(),
                PATH));
  }

  private static Subject member(Form form) {
    return Subjects.fromRoute(form.text("member_kind"), form.text("member"));
  }

  private static String pathOf(Subject subject) {
    return new Wording().linkTo(subject);
  }
}
