<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-artmap-project">
    <comment>ARTMAP Studio project</comment>
    <icon name="artmap-studio"/>
    <glob pattern="*.artmap"/>
  </mime-type>
</mime-info>
