<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <!-- An id is a domain name backwards. nbdesk has no domain, and nobody can own one under .invalid (RFC 2606). -->
  <id>invalid.nbdesk.nbdesk</id>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <developer id="invalid.nbdesk">
    <name>The nbdesk contributors</name>
  </developer>
  <name>nbdesk</name>
  <summary>Sort your mail and see exactly why</summary>
  <description>
    <p>
      Open a mailbox, and nbdesk sorts its messages into spam and wanted mail, or into classes of your own. It shows how
      much each word counted towards a verdict, and learns from each correction.
    </p>
    <p>It sorts IMAP accounts and Maildirs, and reads mbox, .eml, Outlook files and tables. It runs on your own computer, and connects only to a mail server that you add.</p>
  </description>
  <launchable type="desktop-id">nbdesk.desktop</launchable>
  <provides>
    <binary>nbdesk</binary>
    <mediatype>application/mbox</mediatype>
    <mediatype>message/rfc822</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
