"""Each back end turns a program into something that runs on one kind of device."""
