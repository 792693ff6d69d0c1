package dev.propolis.as.internal.console;

import dev.propolis.adminapi.internal.Secret;
import dev.propolis.as.internal.accounts.Accounts;
import dev.propolis.as.internal.policy.ResourceOwnerStore;
import dev.propolis.as.internal.policy.ResourceOwners;
import dev.propolis.as.internal.secrets.IssuedSecret;
import java.util.List;
import java.util.Optional;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.servlet.View;

/** Resource owners and local accounts. */
@ConsoleController
@RequestMapping(PeoplePages.PATH)
record PeoplePages(
    ResourceOwners owners,
    ResourceOwnerStore ownerStore,
    Accounts accounts,
    Notices notices,
    Receipts receipts) {
  static final String PATH = "/console/people";

  /** Stands for an administrator in the choice of owners. No owner's name has this form. */
  private static final String ADMINISTRATOR = "*";

  @GetMapping
  Page list() {
    return new Page("people", "Owners and users")
        .with("owners", ownerStore.all())
        .with("accounts", accounts.all());
  }

  @PostMapping("/owners")
  View addOwner(@RequestAttribute Form form) {
    return receipts.attempt(
        form,
        this::list,
        () -> {
          String name = form.validName("owner");
          Secret token = owners.add(name, form.lines("subtrees")).token();
          return Shown.of(
              "Added the owner " + name,
              "The token is for the admin API and the command line. The console does not need it.",
              List.of(Shown.Field.of("Token", token.reveal())),
              PATH);
        });
  }

  @PostMapping("/owners/remove")
  View removeOwner(@RequestAttribute Form form) {
    String name = form.validName("owner");
    if (!form.isConfirmed()) {
      return form.askToConfirm(
          "Remove the owner " + name,
          "Its token, its users and their sessions end. The rules that it added stay.",
          PATH);
    }
    owners.remove(name);
    return notices.done("Removed the owner " + name + ".", PATH);
  }

  @PostMapping("/users")
  View addUser(@RequestAttribute Form form) {
    return receipts.attempt(
        form,
        this::list,
        () -> {
          String name = form.validName("user");
          IssuedSecret password =
              accounts.add(
                  name,
                  form.text("acts_as").equals(ADMINISTRATOR)
                      ? Optional.empty()
                      : Optional.of(form.validName("acts_as")));
          return Shown.of(
              "Added the user " + name,
              "Hand these to the person, who can then change the password.",
              List.of(Shown.Field.of("Name", name), Shown.Field.of("Password", password.reveal())),
              PATH);
        });
  }

  @PostMapping("/users/remove")
  View removeUser(@AuthenticationPrincipal Person person, @RequestAttribute Form form) {
    String name = form.validName("user");
    boolean isOwn = person.session().account().equals(Optional.of(name));
    if (!form.isConfirmed()) {
      if (isOwn) {
        accounts.requireAnotherAdministrator(name);
      }
      return form.askToConfirm(
          "Remove the user " + name,
          (isOwn ? "This is your own account. " : "") + "The account and its sessions end at once.",
          PATH);
    }
    if (isOwn) {
      accounts.removeOwn(name);
    } else {
      accounts.remove(name);
    }
    return notices.done("Removed the user " + name + ".", PATH);
  }
}
