<?xml version="1.0" encoding="UTF-8"?>
<!-- No mouse bindings. Openbox grabs a bound press and replays it, which lets a later move overtake the click. -->
<openbox_config xmlns="http://openbox.org/3.4/rc">
  <mouse></mouse>
</openbox_config>
