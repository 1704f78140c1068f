<?xml version="1.0" encoding="UTF-8"?>
<!-- The file types that texscope opens and shared-mime-info doesn't know. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-sigmf">
    <comment>SigMF archive</comment>
    <sub-class-of type="application/x-tar"/>
    <glob pattern="*.sigmf"/>
  </mime-type>
  <mime-type type="application/x-sigmf-meta">
    <comment>SigMF metadata</comment>
    <sub-class-of type="application/json"/>
    <glob pattern="*.sigmf-meta"/>
  </mime-type>
  <mime-type type="application/x-sigmf-data">
    <comment>SigMF samples</comment>
    <glob pattern="*.sigmf-data"/>
  </mime-type>
  <mime-type type="application/x-iq-samples">
    <comment>Raw radio IQ samples</comment>
    <glob pattern="*.cu8"/>
    <glob pattern="*.cs8"/>
    <glob pattern="*.cs16"/>
    <glob pattern="*.cs32"/>
    <glob pattern="*.cf32"/>
    <glob pattern="*.cf64"/>
    <glob pattern="*.sc8"/>
    <glob pattern="*.sc16"/>
    <glob pattern="*.fc32"/>
    <glob pattern="*.cfile"/>
    <glob pattern="*.complex"/>
    <glob pattern="*.complex16s"/>
    <glob pattern="*.complex16u"/>
    <glob pattern="*.complex32s"/>
    <glob pattern="*.complex32u"/>
  </mime-type>
  <mime-type type="audio/x-rf64">
    <comment>RF64 audio</comment>
    <glob pattern="*.rf64"/>
  </mime-type>
  <mime-type type="audio/x-w64">
    <comment>Wave64 audio</comment>
    <glob pattern="*.w64"/>
  </mime-type>
  <mime-type type="audio/x-caf">
    <comment>Core Audio Format audio</comment>
    <glob pattern="*.caf"/>
  </mime-type>
</mime-info>
