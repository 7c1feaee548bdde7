version: 1
config:
    - type: physical
      name: eth0
      mac_address: "02:00:00:00:00:00"
      subnets:
        - type: static
          address: "198.51.100.10/24"
          gateway: "198.51.100.1"
          dns_nameservers:
            - "198.51.100.53"
          dns_search:
            - "example.com"
    - type: physical
      name: eth1
      mac_address: "02:00:00:00:00:01"
      subnets:
        - type: static
          address: "192.0.2.10/24"
    - type: nameserver
      address:
        - "198.51.100.53"
      search:
        - "example.com"
# And at each boot:
# route 4 0.0.0.0/0 198.51.100.1 eth0
# rank eth1 2001
# spare 4 0.0.0.0/0 192.0.2.1 eth1 2001
