package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.CommonApi.Named;
import dev.propolis.adminapi.internal.PeopleApi.AddedOwner;
import dev.propolis.adminapi.internal.PeopleApi.Owner;
import dev.propolis.adminapi.internal.PeopleApi.OwnerList;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The admin routes for resource owners. */
@RestController
@RequestMapping("/admin/v1/owners")
record ResourceOwnerController(ResourceOwners owners, ResourceOwnerStore store) {

  /** Add a resource owner. */
  @PostMapping
  @ResponseStatus(HttpStatus.CREATED)
  AddedOwner addOwner(@RequestBody Owner request) {
    return owners.add(request.name(), request.subtrees());
  }

  /** List the resource owners. */
  @GetMapping
  OwnerList listOwners() {
    return new OwnerList(store.all().stream().map(ResourceOwners::describe).toList());
  }

  /** Remove a resource owner. */
  @DeleteMapping("/{name}")
  Named removeOwner(@PathVariable String name) {
    owners.remove(name);
    return new Named(name);
  }
}
