version: 1
config:
    - type: physical
      name: eth0
      mac_address: "02:00:00:00:00:00"
      subnets:
        - type: dhcp4
    - type: physical
      name: eth1
      mac_address: "02:00:00:00:00:01"
      subnets:
        - type: static
          address: "192.0.2.10/24"
# And at each boot:
# rank eth1 2001
# spare 4 0.0.0.0/0 192.0.2.1 eth1 2001
