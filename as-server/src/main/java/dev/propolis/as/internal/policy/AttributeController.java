package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.ClientApi.Attribute;
import dev.propolis.adminapi.internal.ClientApi.AttributeList;
import dev.propolis.adminapi.internal.ClientApi.AttributeValue;
import dev.propolis.adminapi.internal.CommonApi.Changed;
import dev.propolis.adminapi.internal.Subject;
import java.util.ArrayList;
import java.util.List;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** The admin routes for clients' attributes. */
@RestController
@RequestMapping("/admin/v1/clients/{name}/attributes")
record AttributeController(Directory directory, DirectoryStore subjects, AttributeStore store) {

  /** List a client's attributes. */
  @GetMapping
  AttributeList listAttributes(@PathVariable String name) {
    subjects.require(Subject.client(name));
    List<Attribute> attributes = new ArrayList<>();
    store.of(name).forEach((key, value) -> attributes.add(new Attribute(key, value)));
    return new AttributeList(attributes);
  }

  /** Set an attribute. */
  @PutMapping("/{attribute}")
  Changed setAttribute(
      @PathVariable String name, @PathVariable String attribute, @RequestBody AttributeValue body) {
    return directory.setAttribute(Subject.client(name), attribute, body.value()).change();
  }

  /** Remove an attribute. */
  @DeleteMapping("/{attribute}")
  Changed removeAttribute(@PathVariable String name, @PathVariable String attribute) {
    return directory.removeAttribute(Subject.client(name), attribute).change();
  }
}
