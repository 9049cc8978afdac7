"""One module for each hub, named as users name the hub. Each defines `Repository`, a subclass of `Repo`."""
