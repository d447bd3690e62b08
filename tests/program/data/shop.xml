<?xml version="1.0" encoding="UTF-8"?>
<!-- <item>no</item> -->
<shop>
  <item id="1" note="a > b"><name>Tea &amp; jam</name><price>2.5</price><tag>x</tag><tag>y</tag></item>
  <items/>
  <item id="2"/>
  <item id="3">
    <name><![CDATA[</item>]]></name>
    <price>4</price><item>inner</item>
  </item>
</shop>
