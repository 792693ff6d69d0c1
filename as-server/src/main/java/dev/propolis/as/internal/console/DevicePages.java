package dev.propolis.as.internal.console;

import dev.propolis.adminapi.internal.ClientApi.NewSecret;
import dev.propolis.adminapi.internal.Subject;
import dev.propolis.as.internal.policy.Devices;
import dev.propolis.as.internal.policy.DirectoryStore;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.servlet.View;

/** Suspending, resuming and replacing a client's device. */
@ConsoleController
@RequestMapping(ClientPages.PATH + "/{name}")
record DevicePages(Devices devices, DirectoryStore subjects, Notices notices, Receipts receipts) {
  @PostMapping("/suspend")
  View suspend(@PathVariable String name, @RequestAttribute Form form) {
    subjects.require(Subject.client(name));
    if (!form.isConfirmed()) {
      return form.askToConfirm(
          "Suspend " + name,
          "Brokers disconnect it, and it gets no token until you resume it. Its rules, its sessions and what it had sent stay.",
          ClientPages.pathOf(name));
    }
    return notices.done("Suspended " + name + ".", devices.suspend(name), ClientPages.pathOf(name));
  }

  @PostMapping("/resume")
  View resume(@PathVariable String name) {
    devices.resume(name);
    return notices.done(
        "Resumed " + name + ". It gets a token when it next asks.", ClientPages.pathOf(name));
  }

  @PostMapping("/replace")
  View replace(@PathVariable String name, @RequestAttribute Form form) {
    subjects.require(Subject.client(name));
    if (!form.isConfirmed()) {
      return form.askToConfirm(
          "Replace the device of " + name,
          "The old device is shut out for good, and what is queued for it is lost. The new device gets a new secret and the same rules, which start now.",
          ClientPages.pathOf(name));
    }
    return receipts.once(
        form,
        () -> {
          NewSecret replaced = devices.replace(name);
          return ClientPages.credentials(
              "Replaced the device of " + name,
              ClientPages.SECRET_ADVICE
                  + new Wording().olderGrants(replaced.change().olderGrantsExpireAt()),
              name,
              replaced.secret());
        });
  }
}
