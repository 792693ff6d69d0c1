package dev.propolis.as.internal.accounts;

import dev.propolis.adminapi.internal.CommonApi.Named;
import dev.propolis.adminapi.internal.PeopleApi.AddedUser;
import dev.propolis.adminapi.internal.PeopleApi.NewUser;
import dev.propolis.adminapi.internal.PeopleApi.User;
import dev.propolis.adminapi.internal.PeopleApi.UserList;
import dev.propolis.adminapi.internal.Secret;
import dev.propolis.as.internal.http.Refusal;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The admin routes for the console's local accounts. */
@RestController
@RequestMapping("/admin/v1/users")
record AccountController(Accounts accounts) {

  /** Add a console account, for an administrator or for an owner. */
  @PostMapping
  @ResponseStatus(HttpStatus.CREATED)
  AddedUser addUser(@RequestBody NewUser user) {
    // A forgotten owner must not make an administrator.
    if (user.administrator() == user.owner().isPresent()) {
      throw Refusal.invalidRequest("A user is either an administrator or acts for one owner.");
    }
    Secret password = accounts.add(user.name(), user.owner()).forAnswer();
    return new AddedUser(new User(user.name(), user.administrator(), user.owner()), password);
  }

  /** List the console accounts. */
  @GetMapping
  UserList listUsers() {
    return new UserList(
        accounts.all().stream()
            .map(each -> new User(each.name(), each.owner().isEmpty(), each.owner()))
            .toList());
  }

  /** Remove a console account and end its sessions. */
  @DeleteMapping("/{name}")
  Named removeUser(@PathVariable String name) {
    accounts.remove(name);
    return new Named(name);
  }
}
