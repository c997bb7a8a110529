<?xml version="1.0" encoding="UTF-8"?>
<!-- Empty, so that the system's menu, which starts programs, is never loaded. -->
<openbox_menu xmlns="http://openbox.org/3.4/menu"/>
