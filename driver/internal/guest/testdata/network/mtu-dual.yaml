version: 1
config:
    - type: physical
      name: eth0
      mac_address: "02:00:00:00:00:00"
      mtu: 1400
      subnets:
        - type: dhcp4
        - type: dhcp6
