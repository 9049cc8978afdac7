"""Every kind of requirement in a traveller's own English. `answers` explains the marks."""

import pytest

from catalogs.constraints.params import PlaceRef
from tests.audit.text.answers import assert_answer
from tests.support.queries import one_of, program

CASES = [
    (
        program("total_budget", limit=9000),
        [
            "+ We've got 9,000 yuan for everything, trains and hotels included.",
            "+ The whole thing can't cost more than nine thousand yuan.",
            "+ Please don't let the overall bill go past 9000 RMB.",
            "+ We've set aside 3,000 yuan a head for the entire trip.",
            "+ Money is a bit tight, so 9k all in is our ceiling.",
            "+ Everything together, from tickets to meals, has to come in at or under ¥9,000.",
            "+ Our total spend for the three of us should not exceed 9,000 yuan.",
            "+ 9,000 yuan is the most we can spend in total.",
            "- We've got 9,000 yuan each for everything.",
            "- The whole thing can't cost more than nine thousand yuan a day.",
            "- Keep the trip under 9,000 yuan, not counting the flights.",
            "- We want to spend at least 9,000 yuan overall.",
            "-? Our total budget is roughly 9,000 yuan, but we can go over.",
        ],
    ),
    (
        program("accommodation_budget", limit=2400),
        [
            "+ Our rooms, across all the nights, shouldn't come to more than 2,400 yuan.",
            "+ Keep what we pay for places to stay within 2400 yuan in total.",
            "+ No more than 2,400 yuan on lodging for the whole stay, please.",
            "+ The hotel bill for the whole trip has to stay at 2,400 yuan or below.",
            "- Hotels should be no more than 2,400 yuan a night.",
            "- Hotels and meals together should stay within 2,400 yuan.",
        ],
    ),
    (
        program("attraction_budget", limit=600),
        [
            "+ Entry tickets for all of us shouldn't add up to more than 600 yuan.",
            "+ We don't want to pay over 600 yuan in admission fees over the trip.",
            "+ Cap sightseeing tickets at six hundred yuan for the group.",
            "-? No single admission ticket should cost more than 600 yuan.",
            "- Admission is capped at 600 yuan per person.",
        ],
    ),
    (
        program("innercity_budget", limit=300),
        [
            "+ Getting around town, airport or station runs included, mustn't cost us over 300 yuan.",
            "+ We'll spend 300 yuan tops on local transport.",
            "+ Metro and taxi fares combined need to stay below 300 yuan.",
            "- Taxi fares need to stay below 300 yuan.",
        ],
    ),
    (
        program("daily_budget", day=2, limit=1200),
        [
            "+ On our second day, everything we spend, hotel included, must total 1,200 yuan or less.",
            "+ Day two shouldn't set us back more than 1,200 yuan altogether.",
            "-? Over the first two days we can spend 1,200 yuan at most.",
            "- Meals on day 2 must be under 1,200 yuan.",
        ],
    ),
    (
        program("required_attraction_names", names=("Moon Pagoda", "Heron Lake")),
        [
            "+ Two places we simply can't skip: Moon Pagoda and Heron Lake.",
            "+ Make sure both Moon Pagoda and Heron Lake make it onto the itinerary.",
            "+ I've always wanted to see Moon Pagoda, and my wife has her heart set on Heron Lake.",
            "+ The trip wouldn't be complete without Moon Pagoda and Heron Lake.",
            "+ We're not leaving without seeing Moon Pagoda and Heron Lake.",
            "+ Moon Pagoda is a must, and so is Heron Lake.",
            "- We'd be happy with either Moon Pagoda or Heron Lake.",
            "- We want to see Moon Pagoda and, time permitting, Heron Lake.",
            "- We want to see Moon Pagoda and Heron Lake on the same day.",
            "- See Moon Pagoda first and Heron Lake afterwards.",
        ],
    ),
    (
        program("forbidden_attraction_names", forbidden_names=("Moon Pagoda",)),
        [
            "+ We've been to Moon Pagoda before, so please leave it off the list.",
            "+ Moon Pagoda doesn't interest us at all; don't include it.",
            "+ Whatever you do, don't send us to Moon Pagoda.",
            "+ Give Moon Pagoda a miss.",
            "+ Anywhere is fine except Moon Pagoda.",
            "+ We have no wish to see Moon Pagoda.",
            "- Don't take us to Moon Pagoda on the first day.",
            "- We'd rather skip Moon Pagoda if possible.",
            "-? We don't want to miss Moon Pagoda.",
        ],
    ),
    (
        program("required_restaurant_names", names=("Elm Kitchen",)),
        [
            "+ Book us a table at Elm Kitchen at some point.",
            "+ A friend recommended Elm Kitchen, so we need to eat there at least once.",
            "+ One of our meals has to be at Elm Kitchen.",
            "- We want to have lunch at Elm Kitchen.",
            "- We want to eat at Elm Kitchen twice.",
            "- We'd like to eat somewhere close to Elm Kitchen.",
        ],
    ),
    (
        program("required_accommodation_names", names=("Pine Inn",)),
        [
            "+ Put us up at Pine Inn for at least one night.",
            "+ We'd like to spend a night or more at Pine Inn.",
            "+ At least one of our nights should be at Pine Inn.",
            "- We want to stay at Pine Inn every night.",
            "- Stay at Pine Inn for exactly one night.",
        ],
    ),
    (
        program("forbidden_accommodation_names", forbidden_names=("Pine Inn", "Oak Lodge")),
        [
            "+ Any hotel will do as long as it isn't Pine Inn or Oak Lodge.",
            "+ We had a bad experience at Pine Inn and Oak Lodge, so don't book either.",
            "+ Neither Pine Inn nor Oak Lodge is an option for us.",
            "-? Don't book Pine Inn, but Oak Lodge is fine.",
        ],
    ),
    (
        program("required_restaurant_types", types=("Hot pot", "Cantonese cuisine")),
        [
            "+ We want at least one hot pot meal and at least one Cantonese meal.",
            "+ Work in a hot pot place and a Cantonese restaurant somewhere along the way.",
            "+ We have to try both hot pot and Cantonese food while we're there.",
            "- We want hot pot or Cantonese food at least once.",
            "- We only want to eat hot pot and Cantonese food.",
        ],
    ),
    (
        program("forbidden_restaurant_types", forbidden_types=("Seafood",)),
        [
            "+ My son is allergic to seafood, so no seafood restaurants.",
            "+ None of us eats seafood.",
            "+ Please keep seafood places out of the plan.",
            "- No seafood for dinner.",
            "-? Not too much seafood, please.",
        ],
    ),
    (
        program("required_attraction_types", types=("Museum/Memorial Hall",)),
        [
            "+ Include at least one museum or memorial hall.",
            "+ We'd like to fit in something from the Museum/Memorial Hall category.",
            "- Include at least two museums.",
            "- Include a museum every day.",
        ],
    ),
    (
        program("required_accommodation_types", types=("Swimming Pool",)),
        [
            "+ For at least one night, we'd like a hotel that has a swimming pool.",
            "+ The kids want to swim, so one night at least must be at a hotel with a swimming pool.",
            "- Every hotel must have a swimming pool.",
            "-? We don't need a hotel with a swimming pool.",
        ],
    ),
    (
        program("room_count", rooms=2),
        [
            "+ We'll need two rooms every night, no more, no less.",
            "+ Reserve precisely two rooms for each night of the stay.",
            "- We need at least two rooms a night.",
            "-? Two rooms on the first night.",
        ],
    ),
    (
        program("room_type", beds=2),
        [
            "+ Every room we book should have two beds.",
            "+ Twin rooms only, please.",
            "+ We want two separate beds in each room, every night.",
            "- One big bed per room, please.",
        ],
    ),
    (
        program("inner_transport_modes_subset", modes=("metro", "walk")),
        [
            "+ Within the city we'll only take the subway or walk.",
            "+ Once we're there, it's the metro and our own two feet, nothing else.",
            "+ All our local journeys should be by metro or on foot.",
            "-? Within the city we'll mostly take the subway or walk.",
            "- Within the city we'll only take the subway.",
        ],
    ),
    (
        program("forbidden_inner_transport_modes", forbidden_modes=("taxi",)),
        [
            "+ I get carsick, so no cabs at all.",
            "+ Don't put us in a taxi at any point.",
            "+ Taxis are out for getting around town.",
            "- No taxis after 10 pm.",
            "- Keep taxis to a minimum.",
        ],
    ),
    (
        program("taxi_cars", cars=2),
        [
            "+ Whenever we take a taxi, get two cars.",
            "+ Any time we go by cab we'll need exactly two of them.",
            "-? Take a taxi exactly two times.",
        ],
    ),
    (
        program("intercity_modes_include", modes=("train", "airplane")),
        [
            "+? We want to take the train one way and fly the other; either order is fine.",
            "+ One leg by plane and one by train, whichever way round.",
            "- We'll take the train there and fly back.",
        ],
    ),
    (
        program("inner_transport_mode_count", mode="metro", count=6),
        [
            "+ We want to ride the metro exactly six times over the trip.",
            "+ Precisely six of our trips around town should be by subway.",
            "- Ride the metro no more than six times.",
        ],
    ),
    (
        program("walking_distance_budget", limit=5),
        [
            "+ My knees are bad, so keep the total walking to five kilometres at most.",
            "+ We can't walk more than 5 km over the whole trip, and that includes getting to and from the metro.",
            "- Keep walking under 5 km a day.",
            "-? No single walk should be longer than 5 km.",
        ],
    ),
    (
        program("innercity_travel_time_budget", limit=240),
        [
            "+ We don't want to spend more than four hours in total getting around the city.",
            "+ Time in transit within town should add up to 240 minutes or less.",
            "- Each journey in town must take under four hours.",
        ],
    ),
    (
        program("total_attraction_count", count=7),
        [
            "+ Seven sights in total, no more and no fewer.",
            "+ Over the four days we want to see exactly seven attractions.",
            "- We want to see up to seven attractions.",
        ],
    ),
    (
        program("attraction_count_on_day", day=3, count=2),
        [
            "+ Just two attractions on the third day, exactly.",
            "+ Day 3 should have two sights, not more and not less.",
            "- At least two attractions on day 3.",
            "- Exactly two attractions every day.",
        ],
    ),
    (
        program("required_meals_on_day", day=2, meal_types=("breakfast", "dinner")),
        [
            "+ Make sure day two has both breakfast and dinner scheduled.",
            "+ On the second day we need breakfast as well as dinner.",
            "-? On the second day we need breakfast or dinner.",
            "- On the second day we need lunch and dinner.",
        ],
    ),
    (
        program("distinct_accommodation_count", count=1),
        [
            "+? We don't want to change hotels; one hotel for the whole stay.",
            "+ Keep us in a single hotel the entire time.",
        ],
    ),
    (
        program("distinct_accommodation_count", count=2),
        [
            "+ We'd like to split our stay between exactly two different hotels.",
            "- Use no more than two hotels.",
        ],
    ),
    (
        program("free_attraction_count_minimum", minimum=3),
        [
            "+ At least three of the places we visit should have no entry fee.",
            "+ Include three or more sights that are free to enter.",
            "+ We'd like more than two free attractions.",
            "- Include at most three free attractions.",
        ],
    ),
    (
        program("attraction_on_day", name="Moon Pagoda", day=2),
        [
            "+ Day two is when we want to do Moon Pagoda.",
            "+ Slot Moon Pagoda into our second day.",
            "+ Moon Pagoda has to be on the second day of the trip.",
            "- We want to have seen Moon Pagoda by the second day.",
            "- Visit Moon Pagoda on the morning of day 2.",
            "-? Visit Moon Pagoda on day 2 or 3.",
            "-? Visit Moon Pagoda any day but the second.",
        ],
    ),
    (
        program("accommodation_on_day", name="Pine Inn", day=1),
        [
            "+ Our first night should be at Pine Inn.",
            "+ On the night we arrive, we're sleeping at Pine Inn.",
            "- Our last night should be at Pine Inn.",
        ],
    ),
    (
        program("restaurant_time_window", name="Elm Kitchen", start="17:30", end="19:00"),
        [
            (
                "+ We'd like a meal at Elm Kitchen, sitting down no earlier than half past five and "
                "finishing by seven in "
                "the evening."
            ),
            "+ Fit a meal at Elm Kitchen somewhere within the 5:30–7:00 pm window, any day.",
            "+ Eat at Elm Kitchen one day; don't start before 17:30 and don't finish after 19:00.",
            "- Eat at Elm Kitchen, arriving by 17:30 and leaving after 19:00.",
            "- Eat at Elm Kitchen between 5:30 and 7:00 am.",
        ],
    ),
    (
        program("attraction_exact_time", name="Moon Pagoda", start="09:15", end="11:00"),
        [
            "+ We need to be at Moon Pagoda from 9:15 on the dot until exactly 11.",
            "+ Our Moon Pagoda visit starts at a quarter past nine sharp and ends at eleven sharp.",
            "- Visit Moon Pagoda from around 9:15 to 11:00.",
        ],
    ),
    (
        program("accommodation_time_window", name="Pine Inn", start="20:00"),
        [
            "+ We want a night at Pine Inn, checking in at 8 pm or later.",
            "+ Stay at Pine Inn, and on at least one night don't check us in before eight in the evening.",
            "- Check in at Pine Inn by 8 pm.",
        ],
    ),
    (
        program("attraction_duration_minimum", minimum=600),
        [
            "+ We want a good ten hours of sightseeing in total, at the very least.",
            "+ All told, our time at the sights should come to no less than 600 minutes.",
            "- Spend at least ten hours at each attraction.",
        ],
    ),
    (
        program("outbound_departure_deadline", deadline="08:30"),
        [
            "+ We need to be on our way out of Shanghai by 8:30 in the morning.",
            "+ Our train or flight there has to leave by half past eight at the latest.",
            "+ Get us on something that departs no later than 08:30 on the way out.",
            "- We need to arrive in Beijing by 8:30 am.",
        ],
    ),
    (
        program("return_departure_earliest", earliest="17:00"),
        [
            "+ Don't book the trip home for any earlier than 5 pm.",
            "+ On the last day, we'd like to leave Beijing at five in the afternoon or later.",
            "-? We need to be home by 5 pm.",
        ],
    ),
    (
        program("attraction_order", first="Moon Pagoda", second="Heron Lake"),
        [
            "+ We want to see both Moon Pagoda and Heron Lake, with Moon Pagoda coming first.",
            "+ Save Heron Lake for sometime after we've done Moon Pagoda.",
            "+ Moon Pagoda first, Heron Lake later; they needn't be on the same day.",
            "- Go to Heron Lake straight after Moon Pagoda.",
            "- Before Moon Pagoda, take us to Heron Lake.",
        ],
    ),
    (
        program(
            "cross_category_order",
            first=PlaceRef("restaurant", "Elm Kitchen"),
            second=PlaceRef("attraction", "Heron Lake"),
        ),
        [
            "+ We'd like to eat at Elm Kitchen at some point before we visit Heron Lake.",
            "+ Only after a meal at Elm Kitchen should we head to Heron Lake.",
            "- Visit Heron Lake and then eat at Elm Kitchen.",
        ],
    ),
    (
        program("forbidden_depart_transport", forbidden_depart="airplane"),
        [
            "+ We don't want to fly on the way there.",
            "+ No planes for the outward journey.",
            "+ Getting to Beijing, flying is not an option.",
            "- We don't want to fly at all.",
            "- We don't want to fly home.",
        ],
    ),
    (
        program("forbidden_return_transport", forbidden_return="train"),
        [
            "+ Coming home, anything but the train.",
            "+ The journey back mustn't be by rail.",
            "- We want the train for the journey back.",
        ],
    ),
    (
        one_of(("restaurant_budget", {"limit": 1500}), ("attraction_on_day", {"name": "Moon Pagoda", "day": 2})),
        [
            (
                "+ I'd be happy with either of these, or both: food stays within 1,500 yuan, or we "
                "see Moon Pagoda on day "
                "2."
            ),
            (
                "+ Either keep our meals to 1,500 yuan in total or take us to Moon Pagoda on the "
                "second day; doing both is "
                "fine."
            ),
            (
                "+ One of two things has to happen: we spend at most 1,500 yuan on food, or we "
                "visit Moon Pagoda on day "
                "two."
            ),
            "+ If you can't keep meals within 1,500 yuan, then we must visit Moon Pagoda on day 2.",
            "+ Unless we visit Moon Pagoda on day 2, meals must stay within 1,500 yuan.",
            "- Keep meals to 1,500 yuan and also take us to Moon Pagoda on day 2.",
            "- Exactly one of these must hold: meals within 1,500 yuan, or Moon Pagoda on day 2.",
        ],
    ),
]


@pytest.mark.parametrize(
    ("source", "marked"),
    [(source, text) for source, texts in CASES for text in texts],
    ids=lambda value: value[:40] if value[0] in "+-" else "",
)
def test_a_free_wording_gets_its_answer(source, marked):
    assert_answer(source, marked)
