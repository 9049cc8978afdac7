"""Every kind of requirement in a traveller's own Chinese. `answers` explains the marks."""

import pytest

from tests.audit.text.answers import assert_answer
from tests.support.queries import one_of, program

CASES = [
    (
        program("total_budget", limit=9000),
        [
            "+ 这趟连吃带住加路费，一共别超过九千块。",
            "+ 手头不宽裕，所有开销加起来最多9000。",
            "+ 预算每人三千，全包。",
            "+ 我们总共就准备了9000元，不能再多了。",
            "+ 整趟下来花的钱得控制在九千以内。",
            "- 每人预算九千。",
            "- 总预算九千，机票另算。",
            "- 总花费九千左右就行。",
        ],
    ),
    (
        program("accommodation_budget", limit=2400),
        [
            "+ 几晚的房费加一块儿不要超过两千四。",
            "+ 住宿这一块总共最多给2400。",
            "- 酒店一晚别超过两千四。",
        ],
    ),
    (
        program("attraction_budget", limit=600),
        [
            "+ 我们几个的门票钱合起来别超六百。",
            "+ 买门票总共最多花600块。",
            "- 每人门票不超过600。",
        ],
    ),
    (
        program("innercity_budget", limit=300),
        [
            "+ 在北京城里坐车的钱，算上接送站，不能多于三百。",
            "+ 市内打车坐地铁一共300块以内。",
        ],
    ),
    (
        program("daily_budget", day=2, limit=1200),
        [
            "+ 第二天一整天的开销，住宿也算上，别超过一千二。",
            "-? 前两天的开销别超过一千二。",
        ],
    ),
    (
        program("required_attraction_names", names=("月塔", "鹭湖")),
        [
            "+ 月塔和鹭湖这两个地方说什么也得去。",
            "+ 孩子一直念叨月塔，我自己想去鹭湖，都给排上吧。",
            "+ 月塔、鹭湖一个都不能落下。",
            "+ 来都来了，月塔跟鹭湖肯定要打卡的。",
            "- 月塔和鹭湖去一个就行。",
            "-? 月塔必须去，鹭湖有空再说。",
            "- 月塔和鹭湖要安排在同一天。",
        ],
    ),
    (
        program("forbidden_attraction_names", forbidden_names=("月塔",)),
        [
            "+ 月塔以前去过了，这次就不去了。",
            "+ 对月塔没什么兴趣，别排进去。",
            "+ 千万别带我们去月塔。",
            "+? 除了月塔，去哪儿都行。",
            "- 第一天别去月塔。",
            "- 月塔尽量不去。",
            "-? 月塔不能不去。",
        ],
    ),
    (
        program("required_restaurant_names", names=("榆树小馆",)),
        [
            "+ 朋友推荐了榆树小馆，怎么也得去吃一回。",
            "+ 找一顿安排在榆树小馆。",
            "- 想在榆树小馆吃顿晚饭。",
            "- 想在榆树小馆附近吃饭。",
        ],
    ),
    (
        program("required_accommodation_names", names=("松间栈",)),
        [
            "+ 松间栈起码得住上一晚。",
            "+ 想体验一下松间栈，至少安排一个晚上。",
            "- 每晚都住松间栈。",
        ],
    ),
    (
        program("forbidden_accommodation_names", forbidden_names=("松间栈", "橡树居")),
        [
            "+ 松间栈和橡树居口碑不好，哪家都别订。",
            "+ 酒店别选松间栈，也别选橡树居。",
            "-? 别订松间栈，橡树居可以。",
        ],
    ),
    (
        program("required_restaurant_types", types=("火锅", "粤菜")),
        [
            "+ 火锅和粤菜都得吃上，各来一顿就行。",
            "+ 至少吃一次火锅，再至少吃一次粤菜。",
            "- 火锅或者粤菜吃一顿。",
            "- 顿顿都要火锅和粤菜。",
        ],
    ),
    (
        program("forbidden_restaurant_types", forbidden_types=("海鲜",)),
        [
            "+ 孩子海鲜过敏，海鲜馆子一律不要。",
            "+ 我们都不吃海鲜。",
            "- 晚饭不吃海鲜。",
            "- 少吃点海鲜。",
        ],
    ),
    (
        program("required_attraction_types", types=("博物馆/纪念馆",)),
        [
            "+ 博物馆或纪念馆这类的地方至少去一个。",
            "- 博物馆至少去两个。",
        ],
    ),
    (
        program("required_accommodation_types", types=("泳池",)),
        [
            "+ 至少有一晚要住带泳池的酒店。",
            "- 每晚的酒店都得有泳池。",
        ],
    ),
    (
        program("room_count", rooms=2),
        [
            "+ 每天晚上开两间房，别多也别少。",
            "+ 房间就订两间，每晚都是。",
            "- 每晚至少两间房。",
        ],
    ),
    (
        program("room_type", beds=2),
        [
            "+ 房间都要两张床的那种。",
            "+ 全程住标间。",
            "- 都订大床房。",
        ],
    ),
    (
        program("inner_transport_modes_subset", modes=("metro", "walk")),
        [
            "+ 到了那边只坐地铁或者走路。",
            "+? 市内除了地铁和步行，别的都不考虑。",
            "+ 在城里就靠地铁加两条腿。",
            "-? 市内以地铁和步行为主。",
        ],
    ),
    (
        program("forbidden_inner_transport_modes", forbidden_modes=("taxi",)),
        [
            "+ 我晕车，出租车就别安排了。",
            "+ 全程不打车。",
            "-? 尽量少打车。",
        ],
    ),
    (
        program("taxi_cars", cars=2),
        [
            "+ 要是打车的话，一次叫两辆。",
            "-? 一共打两次车。",
        ],
    ),
    (
        program("intercity_modes_include", modes=("train", "airplane")),
        [
            "+ 来回一趟火车一趟飞机，哪个在前都行。",
            "+ 火车和飞机都想坐一次。",
            "- 去坐火车，回来坐飞机。",
        ],
    ),
    (
        program("inner_transport_mode_count", mode="metro", count=6),
        [
            "+ 地铁不多不少正好坐六趟。",
            "+? 市内一共坐六回地铁，就六回。",
            "- 地铁最多坐六次。",
        ],
    ),
    (
        program("walking_distance_budget", limit=5),
        [
            "+ 老人腿脚不好，全程走路加起来别超过五公里。",
            "+ 这几天总共最多走5公里，去地铁站的路也算。",
            "- 每天走路不超过五公里。",
        ],
    ),
    (
        program("innercity_travel_time_budget", limit=240),
        [
            "+ 市内花在路上的时间总共别超过四个小时。",
            "- 市内每趟不超过四小时。",
        ],
    ),
    (
        program("total_attraction_count", count=7),
        [
            "+ 这几天一共逛七个景点，多一个少一个都不行。",
            "+ 景点总数就定七个。",
            "- 景点七个以上。",
        ],
    ),
    (
        program("attraction_count_on_day", day=3, count=2),
        [
            "+ 第三天就安排两个景点，不多不少。",
            "- 第三天最多两个景点。",
        ],
    ),
    (
        program("required_meals_on_day", day=2, meal_types=("breakfast", "dinner")),
        [
            "+ 第二天的早饭和晚饭都得给安排上。",
            "- 第二天要有午饭和晚饭。",
        ],
    ),
    (
        program("distinct_accommodation_count", count=1),
        [
            "+? 不想换酒店，从头到尾住一家。",
        ],
    ),
    (
        program("distinct_accommodation_count", count=2),
        [
            "+ 想正好体验两家不一样的酒店。",
        ],
    ),
    (
        program("free_attraction_count_minimum", minimum=3),
        [
            "+ 不要门票的景点起码安排三个。",
            "+ 免费的景点要多于两个。",
            "- 免费景点不超过三个。",
        ],
    ),
    (
        program("attraction_on_day", name="月塔", day=2),
        [
            "+ 月塔放到第二天去。",
            "+ 到北京的第二天想去月塔看看。",
            "- 第二天之前要去月塔。",
            "- 第二天上午去月塔。",
        ],
    ),
    (
        program("accommodation_on_day", name="松间栈", day=1),
        [
            "+ 到的那天晚上住松间栈。",
            "+ 第一晚订松间栈。",
            "- 最后一晚住松间栈。",
        ],
    ),
    (
        program("restaurant_time_window", name="榆树小馆", start="17:30", end="19:00"),
        [
            "+ 挑一天去榆树小馆吃饭，下午五点半以后开吃，七点前吃完。",
            "+ 榆树小馆那顿要卡在17:30到19:00之间。",
            "- 去榆树小馆吃饭，五点半之前到，七点以后再走。",
        ],
    ),
    (
        program("attraction_exact_time", name="月塔", start="09:15", end="11:00"),
        [
            "+ 月塔要九点一刻准时进，十一点整出来。",
            "- 九点一刻左右到月塔，十一点走。",
        ],
    ),
    (
        program("accommodation_exact_time", name="松间栈", start="20:00"),
        [
            "+ 有一晚要住松间栈，晚上8点整入住。",
            "- 晚上8点前入住松间栈。",
        ],
    ),
    (
        program("attraction_duration_minimum", minimum=600),
        [
            "+ 逛景点的时间加起来不能少于十个钟头。",
            "- 每天逛景点不少于十小时。",
        ],
    ),
    (
        program("outbound_departure_deadline", deadline="08:30"),
        [
            "+ 去的那趟最晚早上八点半就得走。",
            "+ 想早点动身，八点半之前从上海出发。",
            "- 八点半之前要到北京。",
        ],
    ),
    (
        program("return_departure_earliest", earliest="17:00"),
        [
            "+? 回程别太早，下午五点以后再走。",
            "+ 回上海的车或飞机不能早于17点。",
            "-? 下午五点前要回到上海。",
        ],
    ),
    (
        program("attraction_order", first="月塔", second="鹭湖"),
        [
            "+ 月塔和鹭湖都要去，月塔得排在前面。",
            "+ 鹭湖留到去过月塔以后再去。",
            "+ 先月塔后鹭湖，不用同一天。",
            "- 逛完月塔紧接着去鹭湖。",
            "- 去月塔之前先逛鹭湖。",
        ],
    ),
    (
        program("forbidden_depart_transport", forbidden_depart="airplane"),
        [
            "+ 去的时候不想飞。",
            "+ 去北京别给订机票。",
            "- 来回都不坐飞机。",
        ],
    ),
    (
        program("forbidden_return_transport", forbidden_return="train"),
        [
            "+ 回来就不坐火车了。",
            "- 回来想坐火车。",
        ],
    ),
    (
        one_of(("restaurant_budget", {"limit": 1500}), ("attraction_on_day", {"name": "月塔", "day": 2})),
        [
            "+ 吃饭总共不超过一千五，或者第二天去月塔，两样占一样就行。",
            "+ 要么餐费控制在1500以内，要么第二天安排月塔，都满足当然更好。",
            "+ 有两个要求，满足一个即可：餐费1500封顶；第二天去月塔。",
            "- 餐费1500封顶，第二天还得去月塔。",
            "- 要么餐费控制在1500以内，要么第二天安排月塔，但不能两个都满足。",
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
