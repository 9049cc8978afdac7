"""The report format, as it is put to a model."""

GRAMMAR = """\
Day <n>:
Current City: <city>        (on a travel day: from <city> to <city>)
Accommodation: <hotel>, ¥<price>/room/night        (on the last day: -)
<HH:MM>-<HH:MM> | travel_intercity_public | <flight or train> <number>, <station> - <station>, ¥<price>/person
<HH:MM>-<HH:MM> | travel_city | <place> - <place>, <distance>km, <duration>min, ¥<price of one vehicle>
<HH:MM>-<HH:MM> | attraction | <name>, ¥<price>/person
<HH:MM>-<HH:MM> | meal | <lunch or dinner>, <restaurant>, ¥<price>/person
<HH:MM>-<HH:MM> | hotel | <check-in, check-out or rest>, <hotel>
<HH:MM>-<HH:MM> | buffer | <what the time is for>

**Budget Summary**:
Transportation: ¥<amount>
Accommodation: ¥<amount>
Meals: ¥<amount>
Attractions & Tickets: ¥<amount>
Total Estimated Budget: ¥<amount>"""
