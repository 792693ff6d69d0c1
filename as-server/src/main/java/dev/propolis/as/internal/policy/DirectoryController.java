package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.CommonApi.Changed;
import dev.propolis.adminapi.internal.CommonApi.Named;
import dev.propolis.adminapi.internal.PolicyApi.GroupList;
import dev.propolis.adminapi.internal.PolicyApi.Memberships;
import dev.propolis.adminapi.internal.PolicyApi.RoleList;
import dev.propolis.adminapi.internal.Subject;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The admin routes for roles, groups and their members. */
@RestController
@RequestMapping("/admin/v1")
record DirectoryController(Directory directory, DirectoryStore store) {
  private static final String HOLDERS = "/{kind:roles|groups}";
  private static final String MEMBER = HOLDERS + "/{name}/{memberKind:clients|roles}/{member}";

  /** Add a subject. */
  @PostMapping(HOLDERS)
  @ResponseStatus(HttpStatus.CREATED)
  Named addSubject(@PathVariable String kind, @RequestBody Named request) {
    directory.create(Subjects.fromRoute(kind, request.name()));
    return request;
  }

  /** List the roles. */
  @GetMapping("/roles")
  RoleList listRoles() {
    return new RoleList(names(Subject.Kind.ROLE));
  }

  /** List the groups. */
  @GetMapping("/groups")
  GroupList listGroups() {
    return new GroupList(names(Subject.Kind.GROUP));
  }

  /** Show a subject's memberships. */
  @GetMapping("/{kind:clients|roles|groups}/{name}/memberships")
  Memberships getSubjectMemberships(@PathVariable String kind, @PathVariable String name) {
    Subject subject = Subjects.fromRoute(kind, name);
    store.require(subject);
    return new Memberships(store.membersOf(subject), store.holdersOf(subject));
  }

  /** Remove a subject that is not in use. */
  @DeleteMapping(HOLDERS + "/{name}")
  Changed removeSubject(@PathVariable String kind, @PathVariable String name) {
    return directory.delete(Subjects.fromRoute(kind, name)).change();
  }

  /** Add a member to a subject. */
  @PutMapping(MEMBER)
  Changed addMemberToSubject(
      @PathVariable String kind,
      @PathVariable String name,
      @PathVariable String memberKind,
      @PathVariable String member) {
    return directory
        .addMember(Subjects.fromRoute(kind, name), Subjects.fromRoute(memberKind, member))
        .change();
  }

  /** Remove a member from a subject. */
  @DeleteMapping(MEMBER)
  Changed removeMemberFromSubject(
      @PathVariable String kind,
      @PathVariable String name,
      @PathVariable String memberKind,
      @PathVariable String member) {
    return directory
        .removeMember(Subjects.fromRoute(kind, name), Subjects.fromRoute(memberKind, member))
        .change();
  }

  private List<Named> names(Subject.Kind kind) {
    return store.all(kind).stream().map(each -> new Named(each.name())).toList();
  }
}
